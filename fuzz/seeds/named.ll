; ModuleID = 'loop.c'
source_filename = "loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.node = type { ptr, i16, [6 x i8] }

; Function Attrs: noinline nounwind uwtable
define dso_local i64 @total(ptr noundef %n, i32 noundef %limit, ptr noundef %out) #0 {
entry:
  %n.addr = alloca ptr, align 8
  %limit.addr = alloca i32, align 4
  %out.addr = alloca ptr, align 8
  %sum = alloca i64, align 8
  store ptr %n, ptr %n.addr, align 8
  store i32 %limit, ptr %limit.addr, align 4
  store ptr %out, ptr %out.addr, align 8
  store i64 0, ptr %sum, align 8
  br label %for.cond

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load ptr, ptr %n.addr, align 8
  %tobool = icmp ne ptr %0, null
  br i1 %tobool, label %land.rhs, label %land.end

land.rhs:                                         ; preds = %for.cond
  %1 = load ptr, ptr %n.addr, align 8
  %key = getelementptr inbounds nuw %struct.node, ptr %1, i32 0, i32 1
  %2 = load i16, ptr %key, align 8
  %conv = sext i16 %2 to i32
  %3 = load i32, ptr %limit.addr, align 4
  %cmp = icmp slt i32 %conv, %3
  br label %land.end

land.end:                                         ; preds = %land.rhs, %for.cond
  %4 = phi i1 [ false, %for.cond ], [ %cmp, %land.rhs ]
  br i1 %4, label %for.body, label %for.end

for.body:                                         ; preds = %land.end
  %5 = load ptr, ptr %n.addr, align 8
  %tag = getelementptr inbounds nuw %struct.node, ptr %5, i32 0, i32 2
  %6 = load i32, ptr %limit.addr, align 4
  %and = and i32 %6, 3
  %idxprom = sext i32 %and to i64
  %arrayidx = getelementptr inbounds [6 x i8], ptr %tag, i64 0, i64 %idxprom
  %7 = load i8, ptr %arrayidx, align 1
  %conv2 = zext i8 %7 to i32
  %cmp3 = icmp sgt i32 %conv2, 9
  br i1 %cmp3, label %cond.true, label %cond.false

cond.true:                                        ; preds = %for.body
  %8 = load ptr, ptr %n.addr, align 8
  %key5 = getelementptr inbounds nuw %struct.node, ptr %8, i32 0, i32 1
  %9 = load i16, ptr %key5, align 8
  %conv6 = sext i16 %9 to i32
  %shl = shl i32 %conv6, 2
  %conv7 = sext i32 %shl to i64
  br label %cond.end

cond.false:                                       ; preds = %for.body
  %10 = load ptr, ptr %n.addr, align 8
  %11 = ptrtoint ptr %10 to i64
  %xor = xor i64 %11, 5
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi i64 [ %conv7, %cond.true ], [ %xor, %cond.false ]
  %12 = load i64, ptr %sum, align 8
  %add = add nsw i64 %12, %cond
  store i64 %add, ptr %sum, align 8
  br label %for.inc

for.inc:                                          ; preds = %cond.end
  %13 = load ptr, ptr %n.addr, align 8
  %next = getelementptr inbounds nuw %struct.node, ptr %13, i32 0, i32 0
  %14 = load ptr, ptr %next, align 8
  store ptr %14, ptr %n.addr, align 8
  br label %for.cond, !llvm.loop !5

for.end:                                          ; preds = %land.end
  %15 = load i64, ptr %sum, align 8
  %mul = mul nsw i64 %15, 3
  %sub = sub nsw i64 %mul, 1
  %16 = load ptr, ptr %out.addr, align 8
  store i64 %sub, ptr %16, align 8
  %17 = load i64, ptr %sum, align 8
  %conv8 = trunc i64 %17 to i32
  %shr = ashr i32 %conv8, 1
  %conv9 = sext i32 %shr to i64
  ret i64 %conv9
}

attributes #0 = { noinline nounwind uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
