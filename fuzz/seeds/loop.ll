; ModuleID = 'loop.c'
source_filename = "loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local range(i64 -1073741824, 1073741824) i64 @total(ptr noundef %0, i32 noundef %1, ptr noundef writeonly captures(none) %2) local_unnamed_addr #0 {
  %4 = icmp eq ptr %0, null
  br i1 %4, label %28, label %5

5:                                                ; preds = %3
  %6 = and i32 %1, 3
  %7 = zext nneg i32 %6 to i64
  br label %8

8:                                                ; preds = %5, %15
  %9 = phi i64 [ 0, %5 ], [ %25, %15 ]
  %10 = phi ptr [ %0, %5 ], [ %26, %15 ]
  %11 = getelementptr inbounds nuw i8, ptr %10, i64 8
  %12 = load i16, ptr %11, align 8, !tbaa !8
  %13 = sext i16 %12 to i32
  %14 = icmp sgt i32 %1, %13
  br i1 %14, label %15, label %28

15:                                               ; preds = %8
  %16 = getelementptr inbounds nuw i8, ptr %10, i64 10
  %17 = getelementptr inbounds nuw i8, ptr %16, i64 %7
  %18 = load i8, ptr %17, align 1, !tbaa !13
  %19 = icmp ugt i8 %18, 9
  %20 = shl nsw i32 %13, 2
  %21 = sext i32 %20 to i64
  %22 = ptrtoint ptr %10 to i64
  %23 = xor i64 %22, 5
  %24 = select i1 %19, i64 %21, i64 %23
  %25 = add nsw i64 %24, %9
  %26 = load ptr, ptr %10, align 8, !tbaa !14
  %27 = icmp eq ptr %26, null
  br i1 %27, label %28, label %8, !llvm.loop !15

28:                                               ; preds = %8, %15, %3
  %29 = phi i64 [ 0, %3 ], [ %9, %8 ], [ %25, %15 ]
  %30 = mul nsw i64 %29, 3
  %31 = add nsw i64 %30, -1
  store i64 %31, ptr %2, align 8, !tbaa !18
  %32 = trunc i64 %29 to i32
  %33 = ashr i32 %32, 1
  %34 = sext i32 %33 to i64
  ret i64 %34
}

attributes #0 = { nofree norecurse nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!9, !12, i64 8}
!9 = !{!"node", !10, i64 0, !12, i64 8, !6, i64 10}
!10 = !{!"p1 _ZTS4node", !11, i64 0}
!11 = !{!"any pointer", !6, i64 0}
!12 = !{!"short", !6, i64 0}
!13 = !{!6, !6, i64 0}
!14 = !{!9, !10, i64 0}
!15 = distinct !{!15, !16, !17}
!16 = !{!"llvm.loop.mustprogress"}
!17 = !{!"llvm.loop.unroll.disable"}
!18 = !{!19, !19, i64 0}
!19 = !{!"long", !6, i64 0}
