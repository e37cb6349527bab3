%struct.shape = type { [4 x i64] }
%"struct.__wp::float16" = type { i16 }
$_ZN4__wp13simt_functionIXadL_Z1g5shapePNS_7float16INS_11half_formatEEEPfEEFvS1_S5_S6_EE3runERKS1_S5_S6_ = comdat any
@.str = private unnamed_addr constant [2 x i8] c"k\00", align 1
@.str1 = private unnamed_addr constant [2 x i8] c"s\00", align 1
@.str2 = private unnamed_addr constant [2 x i8] c"y\00", align 1
@llvm.compiler.used = appending global [1 x i8*] [i8* bitcast (void (%struct.shape*, %"struct.__wp::float16"*, float*)* @_ZN4__wp13simt_functionIXadL_Z1g5shapePNS_7float16INS_11half_formatEEEPfEEFvS1_S5_S6_EE3runERKS1_S5_S6_ to i8*)], section "llvm.metadata"
define dso_local void @_Z1g5shapePN4__wp7float16INS0_11half_formatEEEPf(%struct.shape* nocapture noundef readonly byval(%struct.shape) align 8 %s, %"struct.__wp::float16"* nocapture noundef %u, float* nocapture noundef writeonly %y) local_unnamed_addr #0 !dbg !7 {
entry:
  tail call void @__wp_launch_bound(i32 noundef 64) #7, !dbg !11
  %call.i = tail call i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #8, !dbg !12
  %rem = and i32 %call.i, 3, !dbg !13
  %idxprom = zext i32 %rem to i64, !dbg !14
  %arrayidx = getelementptr inbounds %struct.shape, %struct.shape* %s, i64 0, i32 0, i64 %idxprom, !dbg !14
  %0 = load i64, i64* %arrayidx, align 8, !dbg !14
  %conv.i.i = sitofp i64 %0 to float, !dbg !14
  %call.i.i.i = tail call zeroext i16 @__wp_float_to_half(float noundef %conv.i.i) #8, !dbg !14
  %idxprom2 = zext i32 %call.i to i64, !dbg !15
  %1 = getelementptr inbounds %"struct.__wp::float16", %"struct.__wp::float16"* %u, i64 %idxprom2, i32 0, !dbg !16
  store i16 %call.i.i.i, i16* %1, align 2, !dbg !16
  %call.i.i = tail call float @__wp_half_to_float(i16 noundef zeroext %call.i.i.i) #8, !dbg !17
  %call.i15 = tail call float @__wp_math_expf(float noundef %call.i.i) #8, !dbg !18
  %arrayidx11 = getelementptr inbounds float, float* %y, i64 %idxprom2, !dbg !19
  store float %call.i15, float* %arrayidx11, align 4, !dbg !20
  ret void, !dbg !21
}
define dso_local void @_Z1kPK5shapePf(%struct.shape* noundef %s, float* noundef %y) local_unnamed_addr #0 !dbg !22 {
entry:
  %call.i = tail call i8* @__wp_ub_allocate(i32 noundef 128) #7, !dbg !23
  %0 = bitcast i8* %call.i to %"struct.__wp::float16"*, !dbg !23
  tail call void @__wp_fork(i32 noundef 40, i32 noundef 1, i32 noundef 1) #9, !dbg !24
  tail call void @_ZN4__wp13simt_functionIXadL_Z1g5shapePNS_7float16INS_11half_formatEEEPfEEFvS1_S5_S6_EE3runERKS1_S5_S6_(%struct.shape* noundef nonnull align 8 dereferenceable(32) %s, %"struct.__wp::float16"* noundef %0, float* noundef %y) #7, !dbg !24
  tail call void @__wp_join() #9, !dbg !24
  tail call void @__wp_sync_all() #9, !dbg !25
  ret void, !dbg !26
}
define dso_local void @__wp_entry() local_unnamed_addr #0 !dbg !27 {
entry:
  tail call void @__wp_describe_entry(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str, i64 0, i64 0)) #7, !dbg !28
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str1, i64 0, i64 0), i1 noundef zeroext true, i32 noundef 6, i32 noundef 0) #7, !dbg !29
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str2, i64 0, i64 0), i1 noundef zeroext true, i32 noundef 2, i32 noundef 4) #7, !dbg !29
  %call.i.i.i = tail call i8* @__wp_pointer_argument(i32 noundef 0) #8, !dbg !29
  %0 = bitcast i8* %call.i.i.i to %struct.shape*, !dbg !29
  %call.i4.i.i = tail call i8* @__wp_pointer_argument(i32 noundef 1) #8, !dbg !29
  %1 = bitcast i8* %call.i4.i.i to float*, !dbg !29
  %call.i.i.i.i = tail call i8* @__wp_ub_allocate(i32 noundef 128) #7, !dbg !30
  %2 = bitcast i8* %call.i.i.i.i to %"struct.__wp::float16"*, !dbg !30
  tail call void @__wp_fork(i32 noundef 40, i32 noundef 1, i32 noundef 1) #9, !dbg !32
  tail call void @_ZN4__wp13simt_functionIXadL_Z1g5shapePNS_7float16INS_11half_formatEEEPfEEFvS1_S5_S6_EE3runERKS1_S5_S6_(%struct.shape* noundef nonnull align 8 dereferenceable(32) %0, %"struct.__wp::float16"* noundef %2, float* noundef %1) #7, !dbg !32
  tail call void @__wp_join() #9, !dbg !32
  tail call void @__wp_sync_all() #9, !dbg !33
  ret void, !dbg !34
}
define linkonce_odr dso_local void @_ZN4__wp13simt_functionIXadL_Z1g5shapePNS_7float16INS_11half_formatEEEPfEEFvS1_S5_S6_EE3runERKS1_S5_S6_(%struct.shape* noundef nonnull align 8 dereferenceable(32) %arguments, %"struct.__wp::float16"* noundef %arguments1, float* noundef %arguments3) #6 comdat align 2 {
entry:
  %agg.tmp5 = alloca %struct.shape, align 8
  %agg.tmp.sroa.0.0..sroa_cast = bitcast %struct.shape* %arguments to i8*
  %0 = bitcast %struct.shape* %agg.tmp5 to i8*, !dbg !11
  call void @llvm.lifetime.start.p0i8(i64 32, i8* nonnull %0), !dbg !11
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* noundef nonnull align 8 dereferenceable(32) %0, i8* noundef nonnull align 8 dereferenceable(32) %agg.tmp.sroa.0.0..sroa_cast, i64 32, i1 false), !dbg !11
  tail call void @__wp_launch_bound(i32 noundef 64) #7, !dbg !11
  %call.i.i = tail call i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #8, !dbg !12
  %rem.i = and i32 %call.i.i, 3, !dbg !13
  %idxprom.i = zext i32 %rem.i to i64, !dbg !14
  %arrayidx.i = getelementptr inbounds %struct.shape, %struct.shape* %agg.tmp5, i64 0, i32 0, i64 %idxprom.i, !dbg !14
  %1 = load i64, i64* %arrayidx.i, align 8, !dbg !14
  %conv.i.i.i = sitofp i64 %1 to float, !dbg !14
  %call.i.i.i.i = tail call zeroext i16 @__wp_float_to_half(float noundef %conv.i.i.i) #8, !dbg !14
  %idxprom2.i = zext i32 %call.i.i to i64, !dbg !15
  %2 = getelementptr inbounds %"struct.__wp::float16", %"struct.__wp::float16"* %arguments1, i64 %idxprom2.i, i32 0, !dbg !16
  store i16 %call.i.i.i.i, i16* %2, align 2, !dbg !16
  %call.i.i.i = tail call float @__wp_half_to_float(i16 noundef zeroext %call.i.i.i.i) #8, !dbg !17
  %call.i15.i = tail call float @__wp_math_expf(float noundef %call.i.i.i) #8, !dbg !18
  %arrayidx11.i = getelementptr inbounds float, float* %arguments3, i64 %idxprom2.i, !dbg !19
  store float %call.i15.i, float* %arrayidx11.i, align 4, !dbg !20
  call void @llvm.lifetime.end.p0i8(i64 32, i8* nonnull %0), !dbg !21
  ret void
}
!1 = !DIFile(filename: "<>warpool/integers.h", directory: ".", checksumkind: CSK_MD5, checksum: "771cc0d158b2e3cf41759c396c636622")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!7 = distinct !DISubprogram(name: "g", scope: !8, file: !8, line: 2, type: !9, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!8 = !DIFile(filename: "mixed.asc", directory: ".")
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !DILocation(line: 2, column: 47, scope: !7)
!12 = !DILocation(line: 3, column: 27, scope: !7)
!13 = !DILocation(line: 3, column: 39, scope: !7)
!14 = !DILocation(line: 3, column: 19, scope: !7)
!15 = !DILocation(line: 3, column: 2, scope: !7)
!16 = !DILocation(line: 3, column: 17, scope: !7)
!17 = !DILocation(line: 4, column: 24, scope: !7)
!18 = !DILocation(line: 4, column: 19, scope: !7)
!19 = !DILocation(line: 4, column: 2, scope: !7)
!20 = !DILocation(line: 4, column: 17, scope: !7)
!21 = !DILocation(line: 5, column: 2, scope: !7)
!22 = distinct !DISubprogram(name: "k", scope: !8, file: !8, line: 6, type: !9, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!23 = !DILocation(line: 8, column: 42, scope: !22)
!24 = !DILocation(line: 8, column: 2, scope: !22)
!25 = !DILocation(line: 9, column: 2, scope: !22)
!26 = !DILocation(line: 10, column: 2, scope: !22)
!27 = distinct !DISubprogram(name: "__wp_entry", scope: !8, file: !8, line: 6, type: !9, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!28 = !DILocation(line: 6, column: 32, scope: !27)
!29 = !DILocation(line: 6, column: 118, scope: !27)
!30 = !DILocation(line: 8, column: 42, scope: !22, inlinedAt: !31)
!31 = distinct !DILocation(line: 6, column: 118, scope: !27)
!32 = !DILocation(line: 8, column: 2, scope: !22, inlinedAt: !31)
!33 = !DILocation(line: 9, column: 2, scope: !22, inlinedAt: !31)
!34 = !DILocation(line: 6, column: 149, scope: !27)
