declare void @llvm.fake.use(...)
declare void @plain()
declare void @throws(ptr swifterror)

define void @signed(ptr %p) {
  %f = select i1 true, ptr @plain, ptr %p
  call void %f() [ "ptrauth"(i32 0, i64 0) ]
  ret void
}

define void @signed_past_a_branch(i1 %c, ptr %p) {
  %f = select i1 %c, ptr @plain, ptr %p
  br i1 %c, label %yes, label %no
yes:
  call void %f() [ "ptrauth"(i32 0, i64 0) ]
  ret void
no:
  ret void
}

define void @special_parameter(ptr %p) {
  %f = select i1 true, ptr @throws, ptr %p
  call void %f(ptr %p)
  ret void
}

define void @inlinable() !dbg !3 {
  ret void
}

define void @no_location(ptr %p) !dbg !4 {
  %f = select i1 true, ptr @inlinable, ptr %p
  call void %f()
  ret void
}

define i8 @must_return(ptr %p) {
  %r = musttail call i8 %p(ptr %p), !range !{i8 1, i8 2}
  %b = bitcast i8 %r to i8
  ret i8 %b
}

define <4 x float> @stride(ptr %p) {
  %s = add i64 0, 1
  %m = call <4 x float> @llvm.matrix.column.major.load.v4f32.i64(ptr %p, i64 %s, i1 false, i32 2, i32 2)
  ret <4 x float> %m
}

define void @like_a_token(i1 %c, {target("dx.RawBuffer", i32, 1, 0)} %a) {
  %s = select i1 %c, {target("dx.RawBuffer", i32, 1, 0)} %a, {target("dx.RawBuffer", i32, 1, 0)} undef
  %h = extractvalue {target("dx.RawBuffer", i32, 1, 0)} %s, 0
  call void (...) @llvm.fake.use(target("dx.RawBuffer", i32, 1, 0) %h)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "inlinable", unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "no_location", unit: !0, spFlags: DISPFlagDefinition)
