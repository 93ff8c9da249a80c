"""Print a kernel that makes all of its selects before it adds any up."""

COUNT = 150

print("define amdgpu_kernel void @compares(ptr addrspace(1) %p) {")
print("  %lane = call i32 @llvm.amdgcn.workitem.id.x()")
print("  %at = getelementptr float, ptr addrspace(1) %p, i32 %lane")
print("  %sum0 = load float, ptr addrspace(1) %at")
for i in range(COUNT):
    print(f"  %below{i} = fcmp olt float %sum0, {i}.5")
    print(f"  %term{i} = select i1 %below{i}, float 2.0, float 4.0")
for i in range(COUNT):
    print(f"  %sum{i + 1} = fadd float %sum{i}, %term{i}")
print(f"  store float %sum{COUNT}, ptr addrspace(1) %at")
print("  ret void\n}")
