; A name stays a name, whatever is in it.
; RUN: %same_as_assembled %s %t -mcpu=gfx1100
; RUN: %agrees_with_llc %s %t -mcpu=gfx1100
; RUN: wavelc -mcpu=gfx1100 < %s | FileCheck %s --match-full-lines --strict-whitespace

; CHECK:plain_name.1:
define amdgpu_kernel void @plain_name.1(i32 %n, i32 %true, i32 %"12", i32 %"1e3", i32 %Null, i32 %"a: b", i32 %"line\0Abreak") {
  ret void
}

; CHECK:"with space; and \"quotes\" \\ // #":
define amdgpu_kernel void @"with space; and \22quotes\22 \5C // #"() {
  ret void
}

; CHECK:"- {key: [value]}":
define amdgpu_kernel void @"- {key: [value]}"() {
  ret void
}

; CHECK:"größe":
define amdgpu_kernel void @"größe"() {
  ret void
}

define amdgpu_kernel void @a_name_that_is_too_long_for_the_shortest_form_of_a_string(
    i8 %a, i8 %b, i8 %c, i8 %d, i8 %e, i8 %f, i8 %g, i8 %h, i8 %i, i8 %j, i8 %k, i8 %l, i8 %m,
    i8 %o, i8 %p, i8 %q, i8 %r) {
  ret void
}
