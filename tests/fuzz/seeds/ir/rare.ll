@name = constant [2 x i8] c"p\00"
define void @__wp_entry() {
entry:
call void @__wp_describe_parameter(ptr @name, i1 true, i32 1, i32 8)
call void @__wp_describe_parameter(ptr @name, i1 true, i32 1, i32 8)
%in = call ptr @__wp_pointer_argument(i32 0)
%out = call ptr @__wp_pointer_argument(i32 1)
%a = load i64, ptr %in, align 4
%v = bitcast i64 %a to <4 x i16>
%sum = add <4 x i16> %v, splat (i16 1)
%put = insertelement <4 x i16> %sum, i16 9, i64 %a
%mix = shufflevector <4 x i16> %put, <4 x i16> poison, <2 x i32> <i32 3, i32 0>
%sat = call <2 x i16> @llvm.sadd.sat.v2i16(<2 x i16> %mix, <2 x i16> %mix)
%e = extractelement <2 x i16> %sat, i32 1
%turn = call i16 @llvm.fshl.i16(i16 %e, i16 %e, i16 %e)
%wide = sext i16 %turn to i65
%both = call {i65, i1} @llvm.smul.with.overflow.i65(i65 %wide, i65 -3)
%more = insertvalue {i65, i1} %both, i1 true, 1
store {i65, i1} %more, ptr %out
%text = call ptr @llvm.load.relative.i64(ptr @table, i64 0)
call void @llvm.memmove.p0.p0.i64(ptr align 2 %out, ptr %text, i64 %a, i1 false)
%f = uitofp i16 %turn to float
%class = call i1 @llvm.is.fpclass.f32(float %f, i32 516)
%near = fcmp ueq float %f, 1.500000e+00
%c = select i1 %class, i1 %near, i1 false
br i1 %c, label %"a b", label %end
"a b":
call void @own(ptr byval(%pair) getelementptr (i8, ptr @pairs, i64 5))
br label %end
end:
ret void
}
define void @own(ptr byval(%pair) align 1 %0) {
store i24 7, ptr %0
unreachable
}
%pair = type <{ i8, float }>
@pairs = constant [2 x %pair] [%pair undef, %pair <{ i8 1, float 0x7FF8000000000000 }>]
@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @name to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
