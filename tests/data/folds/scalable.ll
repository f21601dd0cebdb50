; Lanes whose number or place is not known.

define <vscale x 2 x i16> @reversals_around_splat(<vscale x 2 x i16> %v, <vscale x 2 x i16> %w) {
  %first = shufflevector <vscale x 2 x i16> %w, <vscale x 2 x i16> poison, <vscale x 2 x i32> zeroinitializer
  %back = call <vscale x 2 x i16> @llvm.vector.reverse.nxv2i16(<vscale x 2 x i16> %v)
  %rest = srem <vscale x 2 x i16> %first, %back
  %r = call <vscale x 2 x i16> @llvm.vector.reverse.nxv2i16(<vscale x 2 x i16> %rest)
  ret <vscale x 2 x i16> %r
}

define <vscale x 2 x i16> @quotient_of_reversals(<vscale x 2 x i16> %v, <vscale x 2 x i16> %w) {
  %a = call <vscale x 2 x i16> @llvm.vector.reverse.nxv2i16(<vscale x 2 x i16> %v)
  %b = call <vscale x 2 x i16> @llvm.vector.reverse.nxv2i16(<vscale x 2 x i16> %w)
  %r = sdiv exact <vscale x 2 x i16> %a, %b
  ret <vscale x 2 x i16> %r
}

define i16 @lane_computed_where_it_was_written(<vscale x 2 x i16> %v, i16 %x, i64 %i) {
  %w = insertelement <vscale x 2 x i16> %v, i16 %x, i64 %i
  %product = mul <vscale x 2 x i16> %w, splat (i16 7)
  %r = extractelement <vscale x 2 x i16> %product, i64 %i
  ret i16 %r
}

define <vscale x 2 x double> @insertion_before_extension(<vscale x 2 x float> %v, float %x, i64 %i) {
  %wide = fpext nnan <vscale x 2 x float> %v to <vscale x 2 x double>
  %y = fpext float %x to double
  %r = insertelement <vscale x 2 x double> %wide, double %y, i64 %i
  ret <vscale x 2 x double> %r
}

define <vscale x 2 x i16> @insertion_at_undef(<vscale x 2 x i16> %v, i16 %x) {
  %r = insertelement <vscale x 2 x i16> %v, i16 %x, i64 undef
  ret <vscale x 2 x i16> %r
}

define <vscale x 2 x i16> @first_lane_of_a_twin(<vscale x 2 x i16> %v, <vscale x 2 x i16> %w, ptr %p) {
  %first = shufflevector <vscale x 2 x i16> %v, <vscale x 2 x i16> poison, <vscale x 2 x i32> zeroinitializer
  %twin = add <vscale x 2 x i16> %first, %w
  store <vscale x 2 x i16> %twin, ptr %p
  %sum = add nsw <vscale x 2 x i16> %w, %v
  %r = shufflevector <vscale x 2 x i16> %sum, <vscale x 2 x i16> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i16> %r
}
