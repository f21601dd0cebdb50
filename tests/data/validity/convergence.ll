; A direct call of a convergent function would need a token, since another call here has one.

declare void @g() convergent
declare void @h() convergent

define void @f() convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @h() [ "convergencectrl"(token %token) ]
  %callee = select i1 true, ptr @g, ptr @h
  call void %callee()
  ret void
}
