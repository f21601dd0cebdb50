; ModuleID = 'pair.c'
source_filename = "pair.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local range(i32 0, 34) i32 @src(i32 noundef %0, i1 noundef zeroext %1) local_unnamed_addr #0 !dbg !14 {
    #dbg_value(i32 %0, !20, !DIExpression(), !22)
    #dbg_value(i1 %1, !21, !DIExpression(DW_OP_LLVM_convert, 1, DW_ATE_unsigned, DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_stack_value), !22)
  %3 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %0), !dbg !23
  %4 = zext i1 %1 to i32, !dbg !24
  %5 = add nuw nsw i32 %3, %4, !dbg !25
  ret i32 %5, !dbg !26
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #1

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local range(i32 0, 34) i32 @tgt(i32 noundef %0, i1 noundef zeroext %1) local_unnamed_addr #0 !dbg !27 {
    #dbg_value(i32 %0, !29, !DIExpression(), !31)
    #dbg_value(i1 %1, !30, !DIExpression(DW_OP_LLVM_convert, 1, DW_ATE_unsigned, DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_stack_value), !31)
  %3 = zext i1 %1 to i32, !dbg !32
  %4 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %0), !dbg !33
  %5 = add nuw nsw i32 %4, %3, !dbg !34
  ret i32 %5, !dbg !35
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "pair.c", directory: ".", checksumkind: CSK_MD5, checksum: "927be4cd789dce6a16128decbd8e37e2")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C/C++ TBAA"}
!14 = distinct !DISubprogram(name: "src", scope: !1, file: !1, line: 1, type: !15, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !19, keyInstructions: true)
!15 = !DISubroutineType(types: !16)
!16 = !{!17, !17, !18}
!17 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!18 = !DIBasicType(name: "_Bool", size: 8, encoding: DW_ATE_boolean)
!19 = !{!20, !21}
!20 = !DILocalVariable(name: "x", arg: 1, scope: !14, file: !1, line: 1, type: !17)
!21 = !DILocalVariable(name: "c", arg: 2, scope: !14, file: !1, line: 1, type: !18)
!22 = !DILocation(line: 0, scope: !14)
!23 = !DILocation(line: 1, column: 44, scope: !14)
!24 = !DILocation(line: 1, column: 69, scope: !14)
!25 = !DILocation(line: 1, column: 66, scope: !14, atomGroup: 1, atomRank: 2)
!26 = !DILocation(line: 1, column: 37, scope: !14, atomGroup: 1, atomRank: 1)
!27 = distinct !DISubprogram(name: "tgt", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !28, keyInstructions: true)
!28 = !{!29, !30}
!29 = !DILocalVariable(name: "x", arg: 1, scope: !27, file: !1, line: 2, type: !17)
!30 = !DILocalVariable(name: "c", arg: 2, scope: !27, file: !1, line: 2, type: !18)
!31 = !DILocation(line: 0, scope: !27)
!32 = !DILocation(line: 2, column: 44, scope: !27)
!33 = !DILocation(line: 2, column: 48, scope: !27)
!34 = !DILocation(line: 2, column: 46, scope: !27, atomGroup: 1, atomRank: 2)
!35 = !DILocation(line: 2, column: 37, scope: !27, atomGroup: 1, atomRank: 1)
