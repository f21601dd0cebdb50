; A compare reads only the address, and not the bits beside it.
target datalayout = "p:64:64:64:32"

define ptr @src(ptr noundef %p) {
  %c = icmp eq ptr %p, null
  %s = select i1 %c, ptr null, ptr %p
  ret ptr %s
}

define ptr @tgt(ptr noundef %p) {
  ret ptr %p
}
