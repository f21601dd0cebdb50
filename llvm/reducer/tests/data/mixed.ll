; A little of everything that a careless reducer makes invalid.
source_filename = "mixed.c"
target datalayout = "e-i64:64-n8:16:32:64"

%pair = type { i32, i32 }
$shared = comdat any

@table = internal constant [2 x ptr] [ptr @loop, ptr blockaddress(@jumps, %3)], align 8
@counter = linkonce_odr thread_local global i32 7, comdat($shared)
@other_name = alias i32 (i32, ptr), ptr @loop
@llvm.used = appending global [1 x ptr] [ptr @table], section "llvm.metadata"

define internal i32 @loop(i32 noundef %0, ptr nonnull align 4 %1) #0 !dbg !3 {
  %3 = alloca %pair, align 4
  call void @llvm.lifetime.start.p0(ptr %3)
  br label %4

4:
  %5 = phi i32 [ 0, %2 ], [ %10, %9 ], [ %5, %7 ], [ %5, %7 ]
    #dbg_value(i32 %5, !6, !DIExpression(), !7)
  %6 = icmp samesign ult i32 %5, %0, !dbg !7
  br i1 %6, label %7, label %12, !prof !8

7:
  %8 = load volatile i32, ptr %1, align 4, !range !9
  switch i32 %8, label %9 [
    i32 0, label %4
    i32 1, label %4
    i32 2, label %12
  ]

9:
  %10 = add nuw nsw i32 %5, 1
  %11 = tail call i32 @twice(i32 %10, float 2.0), !dbg !7
  call void @llvm.memset.p0.i64(ptr %3, i8 1, i64 8, i1 false)
  br label %4

12:
  %13 = phi i32 [ %5, %4 ], [ %8, %7 ]
  call i32 @llvm.ctlz.i32(i32 %13, i1 true)
  ret i32 %14
}

define linkonce_odr i32 @twice(i32 %x, float %scale) noinline optnone comdat($shared) {
  %address = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  %old = atomicrmw add ptr %address, i32 %x seq_cst
  %wide = fmul nnan float %scale, 3.0
  %v = insertelement <2 x float> poison, float %wide, i32 0
  %w = shufflevector <2 x float> %v, <2 x float> %v, <2 x i32> <i32 2, i32 0>
  store <2 x float> %w, ptr %address
  ret i32 %old
}

define i32 @jumps(ptr %0) {
  %2 = load ptr, ptr %0
  indirectbr ptr %2, [label %3, label %4, label %5]
3:
  ret i32 1
4:
  br label %5
5:
  %6 = udiv i32 7, 3
  ret i32 %6
}

define i32 @throws(i32 %x, ...) personality ptr @personality {
entry:
  %first = invoke i32 @twice(i32 %x, float 1.0) to label %next unwind label %pad
next:
  %second = invoke i32 @twice(i32 %first, float 0.5) to label %middle unwind label %pad
middle:
  %only = phi i32 [ %second, %next ]
  br label %done
pad:
  %from = phi i32 [ %x, %entry ], [ %first, %next ]
  %caught = landingpad { ptr, i32 } cleanup
  %code = extractvalue { ptr, i32 } %caught, 1
  br i1 true, label %done, label %again
again:
  resume { ptr, i32 } %caught
done:
  %r = phi i32 [ %only, %middle ], [ %code, %pad ]
  ret i32 %r
dead:
  %self = add i32 %self, 1
  br label %dead
}

define i32 @forwards(ptr %p) {
  %r = musttail call i32 @jumps(ptr %p)
  ret i32 %r
}

define void @straight(i32 %a, ptr %p) {
  %b = mul i32 %a, %a
  store i32 %b, ptr %p
  ret void
  uselistorder i32 %a, { 1, 0 }
}

declare i32 @personality(...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1 immarg)

attributes #0 = { nounwind uwtable "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "mixed.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "loop", scope: !1, file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "i", scope: !3, file: !1, type: !5)
!7 = !DILocation(line: 2, scope: !3)
!8 = !{!"branch_weights", i32 9, i32 1}
!9 = !{i32 0, i32 5}
