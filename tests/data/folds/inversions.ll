; A `not` goes where every user of a shared value can read its inverse.
declare void @use(...)

define i1 @logic_with_a_select(i8 %a, i8 %b, i8 %x, i8 %y) {
  %p = icmp ult i8 %a, %b
  %q = icmp eq i8 %x, %y
  %both = select i1 %p, i1 %q, i1 false
  %chosen = select i1 %both, i8 %a, i8 %x
  call void (...) @use(i8 %chosen)
  %r = xor i1 %both, true
  ret i1 %r
}

define i8 @not_among_the_operands(i1 %c, i8 %a, i8 %b) {
  %p = icmp eq i8 %a, 7
  %first = select i1 %p, i8 %b, i8 3
  call void (...) @use(i8 %first)
  %n = xor i1 %c, true
  %either = or i1 %n, %p
  %r = select i1 %either, i8 %a, i8 %b
  ret i8 %r
}

define i8 @minimum_with_differences(i8 %a, i8 %b) {
  %x = xor i8 %a, -1
  %y = xor i8 %b, -1
  %least = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  %d = sub i8 %x, %least
  %e = sub i8 %least, %y
  call void (...) @use(i8 %d, i8 %e)
  ret i8 %least
}
