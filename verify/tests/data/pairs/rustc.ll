; ModuleID = 'pair.96e8a41909a6f0ca-cgu.0'
source_filename = "pair.96e8a41909a6f0ca-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: mustprogress nofree norecurse nosync nounwind nonlazybind willreturn memory(none) uwtable
define noundef i8 @src(i8 noundef %x, i8 noundef %y) unnamed_addr #0 personality ptr @rust_eh_personality {
start:
  %_0.sroa.0.0.i = tail call noundef i8 @llvm.umax.i8(i8 %y, i8 %x)
  %_0.sroa.0.0.i1 = tail call noundef i8 @llvm.umin.i8(i8 %y, i8 %x)
  %_0 = sub i8 %_0.sroa.0.0.i, %_0.sroa.0.0.i1
  ret i8 %_0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind nonlazybind willreturn memory(none) uwtable
define noundef i8 @tgt(i8 noundef %x, i8 noundef %y) unnamed_addr #0 {
start:
  %_5 = zext i8 %x to i32
  %_6 = zext i8 %y to i32
  %_4 = sub nsw i32 %_5, %_6
  %_7.sroa.0.0 = tail call i32 @llvm.abs.i32(i32 %_4, i1 true)
  %_0 = trunc nuw i32 %_7.sroa.0.0 to i8
  ret i8 %_0
}

; Function Attrs: nounwind nonlazybind uwtable
declare noundef range(i32 0, 10) i32 @rust_eh_personality(i32 noundef, i32 noundef, i64 noundef, ptr noundef, ptr noundef) unnamed_addr #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.umax.i8(i8, i8) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.umin.i8(i8, i8) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #3

attributes #0 = { mustprogress nofree norecurse nosync nounwind nonlazybind willreturn memory(none) uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #1 = { nounwind nonlazybind uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
