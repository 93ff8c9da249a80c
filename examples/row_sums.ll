; Sums each row of a matrix, with one work-group of 64 work-items for each row. Every work-item adds
; up its share of the columns, and the group then halves its partial sums in LDS until one is left.
target triple = "amdgcn-amd-amdhsa"

@partial = internal addrspace(3) global [64 x float] poison

define amdgpu_kernel void @row_sums(ptr addrspace(1) noalias %sums, ptr addrspace(1) noalias %matrix,
                                    i32 %columns) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %row = call i32 @llvm.amdgcn.workgroup.id.x()
  %row.start = mul nuw i32 %row, %columns
  %has.work = icmp ult i32 %item, %columns
  br i1 %has.work, label %gather, label %share

gather:
  %column = phi i32 [ %item, %entry ], [ %column.next, %gather ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %gather ]
  %index = add nuw i32 %row.start, %column
  %index.wide = zext i32 %index to i64
  %element.address = getelementptr inbounds float, ptr addrspace(1) %matrix, i64 %index.wide
  %element = load float, ptr addrspace(1) %element.address
  %sum.next = fadd float %sum, %element
  %column.next = add nuw i32 %column, 64
  %more = icmp ult i32 %column.next, %columns
  br i1 %more, label %gather, label %share

share:
  %own = phi float [ 0.0, %entry ], [ %sum.next, %gather ]
  %slot = getelementptr inbounds float, ptr addrspace(3) @partial, i32 %item
  store float %own, ptr addrspace(3) %slot
  br label %round

round:
  %half = phi i32 [ 32, %share ], [ %half.next, %round.end ]
  %total = phi float [ %own, %share ], [ %total.next, %round.end ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %takes.part = icmp ult i32 %item, %half
  br i1 %takes.part, label %combine, label %round.end

combine:
  %other.slot = getelementptr inbounds float, ptr addrspace(3) %slot, i32 %half
  %other = load float, ptr addrspace(3) %other.slot
  %combined = fadd float %total, %other
  store float %combined, ptr addrspace(3) %slot
  br label %round.end

round.end:
  %total.next = phi float [ %total, %round ], [ %combined, %combine ]
  %half.next = lshr i32 %half, 1
  %again = icmp ne i32 %half.next, 0
  br i1 %again, label %round, label %finish

finish:
  %is.first = icmp eq i32 %item, 0
  br i1 %is.first, label %write, label %done

write:
  %row.wide = zext i32 %row to i64
  %result.address = getelementptr inbounds float, ptr addrspace(1) %sums, i64 %row.wide
  store float %total.next, ptr addrspace(1) %result.address
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()
