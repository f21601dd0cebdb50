; ModuleID = 'calls.c'
source_filename = "calls.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@.str = private unnamed_addr constant [3 x i8] c"%d\00", align 1
@table = internal unnamed_addr constant [4 x i8] c"\03\01\04\01", align 1

; Function Attrs: nounwind uwtable
define dso_local double @pick(i32 noundef %0, float noundef %1) local_unnamed_addr #0 {
  %3 = urem i32 %0, 5
  switch i32 %3, label %14 [
    i32 0, label %4
    i32 3, label %12
  ]

4:                                                ; preds = %2
  %5 = and i32 %0, 3
  %6 = zext nneg i32 %5 to i64
  %7 = getelementptr inbounds nuw i8, ptr @table, i64 %6
  %8 = load i8, ptr %7, align 1, !tbaa !8
  %9 = sext i8 %8 to i32
  %10 = tail call i32 (ptr, ...) @say(ptr noundef nonnull @.str, i32 noundef %9) #2
  %11 = sitofp i32 %10 to double
  br label %18

12:                                               ; preds = %2
  %13 = fneg float %1
  br label %14

14:                                               ; preds = %2, %12
  %15 = phi float [ %1, %2 ], [ %13, %12 ]
  %16 = fpext float %15 to double
  %17 = fmul double %16, 2.000000e+00
  br label %18

18:                                               ; preds = %14, %4
  %19 = phi double [ %17, %14 ], [ %11, %4 ]
  ret double %19
}

declare i32 @say(ptr noundef, ...) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }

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
!8 = !{!6, !6, i64 0}
