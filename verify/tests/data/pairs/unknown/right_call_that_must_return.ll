; The call can neither unwind nor run for ever.
declare void @g() willreturn

define void @src() nounwind {
  call void @g()
  unreachable
}

define void @tgt() nounwind {
  unreachable
}
