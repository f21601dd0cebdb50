; ModuleID = 'debug.c'
source_filename = "debug.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable
define dso_local range(i32 -2147483648, 2147483647) i32 @twice(ptr noundef readonly captures(none) %0) local_unnamed_addr #0 !dbg !13 {
    #dbg_value(ptr %0, !19, !DIExpression(), !21)
  %2 = load i32, ptr %0, align 4, !dbg !22, !tbaa !9
    #dbg_value(i32 %2, !20, !DIExpression(), !21)
  %3 = shl nsw i32 %2, 1, !dbg !23
  ret i32 %3, !dbg !24
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.errno.tbaa = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "debug.c", directory: ".", checksumkind: CSK_MD5, checksum: "7abb144931f95f2d624fb4cb2fdb4f3b")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C/C++ TBAA"}
!13 = distinct !DISubprogram(name: "twice", scope: !1, file: !1, line: 1, type: !14, scopeLine: 1, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !18, keyInstructions: true)
!14 = !DISubroutineType(types: !15)
!15 = !{!16, !17}
!16 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !16, size: 64)
!18 = !{!19, !20}
!19 = !DILocalVariable(name: "p", arg: 1, scope: !13, file: !1, line: 1, type: !17)
!20 = !DILocalVariable(name: "x", scope: !13, file: !1, line: 1, type: !16)
!21 = !DILocation(line: 0, scope: !13)
!22 = !DILocation(line: 1, column: 29, scope: !13)
!23 = !DILocation(line: 1, column: 46, scope: !13, atomGroup: 3, atomRank: 2)
!24 = !DILocation(line: 1, column: 37, scope: !13, atomGroup: 3, atomRank: 1)
