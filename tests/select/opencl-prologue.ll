; RUN: wavelc -mcpu=gfx900 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,GFX9
; RUN: wavelc -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s --check-prefixes=CHECK,GFX11

; One load has the arguments and one the grid. Where v_cmpx is quick, each test of the bounds
; narrows EXEC by itself.
; CHECK-LABEL: {{^}}bounded:
; CHECK:       s_load_{{dwordx8|b256}} {{.*}}, 0x0
; CHECK-NEXT:  s_load_{{dwordx16|b512}} {{.*}}, 0x20
; CHECK-NOT:   _load
; GFX9:        s_add_i32
; GFX9:        v_add_u32
; GFX9-NOT:    v_cmpx
; GFX9:        s_and_b64 exec, exec,
; GFX11:       v_cmpx_{{lt|gt}}_i32
; GFX11-NEXT:  v_cmpx_{{lt|gt}}_i32
; CHECK-NEXT:  s_cbranch_execz
; CHECK:       s_bitcmp{{[01]}}_b32 {{s[0-9]+}}, 2
define amdgpu_kernel void @bounded(ptr addrspace(1) %out, ptr addrspace(1) %other, i32 %width, i32 %height, i32 %flags) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size_place = getelementptr i8, ptr addrspace(4) %hidden, i64 14
  %size = load i16, ptr addrspace(4) %size_place, align 2
  %start_place = getelementptr i8, ptr addrspace(4) %hidden, i64 48
  %start = load i32, ptr addrspace(4) %start_place, align 8
  %wide_size = zext i16 %size to i32
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %first = mul i32 %group, %wide_size
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.y()
  %own = add i32 %first, %item
  %y = add i32 %own, %start
  %is_right = icmp sge i32 %x, %width
  %is_below = icmp sge i32 %y, %height
  %is_outside = or i1 %is_right, %is_below
  br i1 %is_outside, label %end, label %inside
inside:
  %flag = and i32 %flags, 4
  %is_plain = icmp eq i32 %flag, 0
  %place = select i1 %is_plain, ptr addrspace(1) %out, ptr addrspace(1) %other
  store volatile i32 %y, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

; CHECK-LABEL: {{^}}product_of_24_bits:
; CHECK-NOT:   v_bfe
; CHECK:       v_mul_i32_i24_e32 v0, 0x3e8, v0
define i32 @product_of_24_bits(i32 %a) {
  %raised = shl i32 %a, 8
  %cut = ashr i32 %raised, 8
  %product = mul i32 %cut, 1000
  ret i32 %product
}

; CHECK-LABEL: {{^}}update_that_only_reads:
; CHECK-NOT:   atomic
; CHECK:       global_load_{{.*}} glc
define i32 @update_that_only_reads(ptr addrspace(1) %p) {
  %old = atomicrmw or ptr addrspace(1) %p, i32 0 syncscope("agent") monotonic
  ret i32 %old
}
