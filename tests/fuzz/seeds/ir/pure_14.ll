%struct.pair = type { i32, float }
@_ZZ1kPKfPiS1_iE12__wp_ub_seen = internal global [64 x i32] zeroinitializer, align 4
@.str = private unnamed_addr constant [5 x i8] c"seen\00", align 1
@_ZL5steps = internal unnamed_addr constant [4 x i16] [i16 3, i16 -1, i16 4, i16 1], align 2
@.str1 = private unnamed_addr constant [2 x i8] c"k\00", align 1
@.str2 = private unnamed_addr constant [2 x i8] c"x\00", align 1
@.str3 = private unnamed_addr constant [2 x i8] c"y\00", align 1
@.str4 = private unnamed_addr constant [2 x i8] c"z\00", align 1
@.str5 = private unnamed_addr constant [2 x i8] c"n\00", align 1
define dso_local %struct.pair @_Z6better4pairfi(%struct.pair* nocapture noundef readonly byval(%struct.pair) align 4 %a, float noundef %v, i32 noundef %i) local_unnamed_addr #0 !dbg !7 {
entry:
  %value = getelementptr inbounds %struct.pair, %struct.pair* %a, i64 0, i32 1, !dbg !11
  %0 = load float, float* %value, align 4, !dbg !11
  %cmp = fcmp olt float %0, %v, !dbg !12
  %retval.sroa.0.0..sroa_idx = getelementptr inbounds %struct.pair, %struct.pair* %a, i64 0, i32 0, !dbg !13
  %retval.sroa.0.0.copyload = load i32, i32* %retval.sroa.0.0..sroa_idx, align 4, !dbg !13
  %retval.sroa.0.0 = select i1 %cmp, i32 %i, i32 %retval.sroa.0.0.copyload, !dbg !13
  %retval.sroa.3.0 = select i1 %cmp, float %v, float %0, !dbg !13
  %.fca.0.insert = insertvalue %struct.pair poison, i32 %retval.sroa.0.0, 0, !dbg !14
  %.fca.1.insert = insertvalue %struct.pair %.fca.0.insert, float %retval.sroa.3.0, 1, !dbg !14
  ret %struct.pair %.fca.1.insert, !dbg !14
}
define dso_local void @_Z1kPKfPiS1_i(float* nocapture noundef readonly %x, i32* nocapture noundef writeonly %y, i32* noundef %z, i32 noundef %n) local_unnamed_addr #1 !dbg !15 {
entry:
  %own = alloca [6 x i32], align 4
  %agg.tmp = alloca %struct.pair, align 4
  %call.i = tail call i8* @__wp_static_ub(i8* noundef bitcast ([64 x i32]* @_ZZ1kPKfPiS1_iE12__wp_ub_seen to i8*), i8* noundef getelementptr inbounds ([5 x i8], [5 x i8]* @.str, i64 0, i64 0), i64 noundef 256, i64 noundef 4) #9, !dbg !16
  %0 = bitcast i8* %call.i to [64 x i32]*, !dbg !16
  %1 = bitcast [6 x i32]* %own to i8*, !dbg !17
  call void @llvm.lifetime.start.p0i8(i64 24, i8* nonnull %1) #10, !dbg !17
  call void @llvm.memset.p0i8.i64(i8* noundef nonnull align 4 dereferenceable(24) %1, i8 0, i64 24, i1 false), !dbg !18
  %call.i59 = tail call i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #9, !dbg !19
  %rem = and i32 %call.i59, 63, !dbg !20
  %cmp62 = icmp sgt i32 %n, 0, !dbg !21
  br i1 %cmp62, label %for.body.lr.ph, label %cleanup, !dbg !22
for.body.lr.ph:
  %best.sroa.0.0..sroa_idx = getelementptr inbounds %struct.pair, %struct.pair* %agg.tmp, i64 0, i32 0
  %best.sroa.6.0..sroa_idx43 = getelementptr inbounds %struct.pair, %struct.pair* %agg.tmp, i64 0, i32 1
  %rem3 = and i32 %call.i59, 3
  %2 = zext i32 %rem3 to i64
  %arrayidx5 = getelementptr inbounds [4 x i16], [4 x i16]* @_ZL5steps, i64 0, i64 %2
  br label %for.body, !dbg !22
for.body:
  %best.sroa.0.065 = phi i32 [ 0, %for.body.lr.ph ], [ %13, %cont12 ]
  %i.064 = phi i32 [ 0, %for.body.lr.ph ], [ %15, %cont12 ]
  %best.sroa.6.063 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %12, %cont12 ]
  %idxprom = zext i32 %i.064 to i64, !dbg !23
  %arrayidx = getelementptr inbounds float, float* %x, i64 %idxprom, !dbg !23
  %3 = load float, float* %arrayidx, align 4, !dbg !23
  %cmp2 = fcmp olt float %3, 0.000000e+00, !dbg !24
  br i1 %cmp2, label %cleanup, label %if.end, !dbg !23
if.end:
  store i32 %best.sroa.0.065, i32* %best.sroa.0.0..sroa_idx, align 4, !dbg !25
  store float %best.sroa.6.063, float* %best.sroa.6.0..sroa_idx43, align 4, !dbg !25
  %4 = load i16, i16* %arrayidx5, align 2, !dbg !26
  %conv = sext i16 %4 to i32, !dbg !26
  %5 = tail call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i.064, i32 %conv), !dbg !27, !nosanitize !10
  %6 = extractvalue { i32, i1 } %5, 1, !dbg !27, !nosanitize !10
  br i1 %6, label %trap, label %cont, !dbg !27, !nosanitize !10
trap:
  tail call void @llvm.ubsantrap(i8 0) #11, !dbg !28, !nosanitize !10
  unreachable, !dbg !27, !nosanitize !10
cont:
  %7 = extractvalue { i32, i1 } %5, 0, !dbg !27, !nosanitize !10
  %idxprom6 = sext i32 %7 to i64, !dbg !29
  %arrayidx7 = getelementptr inbounds float, float* %x, i64 %idxprom6, !dbg !29
  %8 = load float, float* %arrayidx7, align 4, !dbg !29
  %call8 = tail call %struct.pair @_Z6better4pairfi(%struct.pair* noundef nonnull byval(%struct.pair) align 4 %agg.tmp, float noundef %8, i32 noundef %i.064) #12, !dbg !30
  %rem9 = urem i32 %i.064, 6, !dbg !31
  %idxprom10 = zext i32 %rem9 to i64, !dbg !32
  %arrayidx11 = getelementptr inbounds [6 x i32], [6 x i32]* %own, i64 0, i64 %idxprom10, !dbg !32
  %9 = load i32, i32* %arrayidx11, align 4, !dbg !33
  %10 = tail call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %9, i32 %i.064), !dbg !33, !nosanitize !10
  %11 = extractvalue { i32, i1 } %10, 1, !dbg !33, !nosanitize !10
  br i1 %11, label %trap, label %cont12, !dbg !33, !nosanitize !10
cont12:
  %12 = extractvalue %struct.pair %call8, 1, !dbg !30
  %13 = extractvalue %struct.pair %call8, 0, !dbg !30
  %14 = extractvalue { i32, i1 } %10, 0, !dbg !33, !nosanitize !10
  store i32 %14, i32* %arrayidx11, align 4, !dbg !33
  %15 = add nuw nsw i32 %i.064, 1, !dbg !34
  %exitcond.not = icmp eq i32 %15, %n, !dbg !21
  br i1 %exitcond.not, label %for.cond.cleanup_crit_edge, label %for.body, !dbg !22, !llvm.loop !35
for.cond.cleanup_crit_edge:
  %16 = extractvalue %struct.pair %call8, 0, !dbg !30
  br label %cleanup, !dbg !22
cleanup:
  %best.sroa.0.0.lcssa = phi i32 [ %16, %for.cond.cleanup_crit_edge ], [ 0, %entry ], [ %best.sroa.0.065, %for.body ], !dbg !28
  %call2.i.i = tail call i32 @__wp_shuffle(i32 noundef 2, i32 noundef %best.sroa.0.0.lcssa, i32 noundef 1, i32 noundef 32) #13, !dbg !39
  %17 = zext i32 %rem to i64
  %arrayidx16 = getelementptr inbounds [64 x i32], [64 x i32]* %0, i64 0, i64 %17, !dbg !40
  store i32 %call2.i.i, i32* %arrayidx16, align 4, !dbg !41
  tail call void @__wp_barrier() #13, !dbg !42
  switch i32 %rem, label %sw.epilog [
    i32 1, label %sw.bb
    i32 4, label %cleanup27
    i32 9, label %sw.bb21
  ], !dbg !43
sw.bb:
  %rem17 = srem i32 %n, 6, !dbg !44
  %idxprom18 = sext i32 %rem17 to i64, !dbg !45
  %arrayidx19 = getelementptr inbounds [6 x i32], [6 x i32]* %own, i64 0, i64 %idxprom18, !dbg !45
  %18 = load i32, i32* %arrayidx19, align 4, !dbg !45
  br label %sw.epilog, !dbg !46
sw.bb21:
  %arrayidx22 = getelementptr inbounds i8, i8* %call.i, i64 12, !dbg !47
  %19 = bitcast i8* %arrayidx22 to i32*, !dbg !47
  %20 = load i32, i32* %19, align 4, !dbg !47
  %cmp2.i.i = icmp slt i32 %20, %n, !dbg !48
  %cond.i.i = select i1 %cmp2.i.i, i32 %20, i32 %n, !dbg !48
  br label %sw.epilog, !dbg !49
sw.epilog:
  %n.addr.0 = phi i32 [ %n, %cleanup ], [ %cond.i.i, %sw.bb21 ], [ %18, %sw.bb ]
  %21 = bitcast i32* %z to i8*, !dbg !50
  %call2.i.i60 = tail call i32 @__wp_atomic32(i32 noundef 0, i32 noundef 0, i32 noundef 4, i8* noundef %21, i32 noundef %n.addr.0, i32 noundef 0) #14, !dbg !50
  %22 = tail call i32 @llvm.ctpop.i32(i32 %n.addr.0), !dbg !51, !range !52
  %arrayidx26 = getelementptr inbounds i32, i32* %y, i64 %17, !dbg !53
  store i32 %22, i32* %arrayidx26, align 4, !dbg !54
  br label %cleanup27, !dbg !55
cleanup27:
  call void @llvm.lifetime.end.p0i8(i64 24, i8* nonnull %1) #10, !dbg !55
  ret void, !dbg !55
}
define dso_local void @__wp_entry() local_unnamed_addr #1 !dbg !56 {
entry:
  %own.i.i.i = alloca [6 x i32], align 4
  %agg.tmp.i.i.i = alloca %struct.pair, align 4
  tail call void @__wp_describe_entry(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str1, i64 0, i64 0)) #14, !dbg !57
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str2, i64 0, i64 0), i1 noundef zeroext true, i32 noundef 2, i32 noundef 4) #14, !dbg !58
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str3, i64 0, i64 0), i1 noundef zeroext true, i32 noundef 0, i32 noundef 4) #14, !dbg !58
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str4, i64 0, i64 0), i1 noundef zeroext true, i32 noundef 0, i32 noundef 4) #14, !dbg !58
  tail call void @__wp_describe_parameter(i8* noundef getelementptr inbounds ([2 x i8], [2 x i8]* @.str5, i64 0, i64 0), i1 noundef zeroext false, i32 noundef 0, i32 noundef 4) #14, !dbg !58
  %call.i.i.i = tail call i8* @__wp_pointer_argument(i32 noundef 0) #9, !dbg !58
  %0 = bitcast i8* %call.i.i.i to float*, !dbg !58
  %call.i10.i.i = tail call i8* @__wp_pointer_argument(i32 noundef 1) #9, !dbg !58
  %1 = bitcast i8* %call.i10.i.i to i32*, !dbg !58
  %call.i11.i.i = tail call i8* @__wp_pointer_argument(i32 noundef 2) #9, !dbg !58
  %call.i12.i.i = tail call i64 @__wp_number_argument(i32 noundef 3) #9, !dbg !58
  %conv.i.i.i = trunc i64 %call.i12.i.i to i32, !dbg !58
  %2 = bitcast %struct.pair* %agg.tmp.i.i.i to i8*, !dbg !59
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %2) #10, !dbg !59
  %call.i.i.i.i = tail call i8* @__wp_static_ub(i8* noundef bitcast ([64 x i32]* @_ZZ1kPKfPiS1_iE12__wp_ub_seen to i8*), i8* noundef getelementptr inbounds ([5 x i8], [5 x i8]* @.str, i64 0, i64 0), i64 noundef 256, i64 noundef 4) #9, !dbg !59
  %3 = bitcast i8* %call.i.i.i.i to [64 x i32]*, !dbg !59
  %4 = bitcast [6 x i32]* %own.i.i.i to i8*, !dbg !61
  call void @llvm.lifetime.start.p0i8(i64 24, i8* nonnull %4) #10, !dbg !61
  call void @llvm.memset.p0i8.i64(i8* noundef nonnull align 4 dereferenceable(24) %4, i8 0, i64 24, i1 false) #10, !dbg !62
  %call.i59.i.i.i = tail call i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #9, !dbg !63
  %rem.i.i.i = and i32 %call.i59.i.i.i, 63, !dbg !64
  %cmp62.i.i.i = icmp sgt i32 %conv.i.i.i, 0, !dbg !65
  br i1 %cmp62.i.i.i, label %for.body.lr.ph.i.i.i, label %cleanup.i.i.i, !dbg !66
for.body.lr.ph.i.i.i:
  %best.sroa.0.0..sroa_idx.i.i.i = getelementptr inbounds %struct.pair, %struct.pair* %agg.tmp.i.i.i, i64 0, i32 0, !dbg !58
  %best.sroa.6.0..sroa_idx43.i.i.i = getelementptr inbounds %struct.pair, %struct.pair* %agg.tmp.i.i.i, i64 0, i32 1, !dbg !58
  %rem3.i.i.i = and i32 %call.i59.i.i.i, 3, !dbg !58
  %5 = zext i32 %rem3.i.i.i to i64, !dbg !58
  %arrayidx5.i.i.i = getelementptr inbounds [4 x i16], [4 x i16]* @_ZL5steps, i64 0, i64 %5, !dbg !58
  br label %for.body.i.i.i, !dbg !66
for.body.i.i.i:
  %best.sroa.0.065.i.i.i = phi i32 [ 0, %for.body.lr.ph.i.i.i ], [ %16, %cont12.i.i.i ], !dbg !58
  %i.064.i.i.i = phi i32 [ 0, %for.body.lr.ph.i.i.i ], [ %18, %cont12.i.i.i ], !dbg !58
  %best.sroa.6.063.i.i.i = phi float [ 0.000000e+00, %for.body.lr.ph.i.i.i ], [ %15, %cont12.i.i.i ], !dbg !58
  %idxprom.i.i.i = zext i32 %i.064.i.i.i to i64, !dbg !67
  %arrayidx.i.i.i = getelementptr inbounds float, float* %0, i64 %idxprom.i.i.i, !dbg !67
  %6 = load float, float* %arrayidx.i.i.i, align 4, !dbg !67
  %cmp2.i.i.i = fcmp olt float %6, 0.000000e+00, !dbg !68
  br i1 %cmp2.i.i.i, label %cleanup.i.i.i, label %if.end.i.i.i, !dbg !67
if.end.i.i.i:
  store i32 %best.sroa.0.065.i.i.i, i32* %best.sroa.0.0..sroa_idx.i.i.i, align 4, !dbg !69
  store float %best.sroa.6.063.i.i.i, float* %best.sroa.6.0..sroa_idx43.i.i.i, align 4, !dbg !69
  %7 = load i16, i16* %arrayidx5.i.i.i, align 2, !dbg !70
  %conv.i13.i.i = sext i16 %7 to i32, !dbg !70
  %8 = tail call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i.064.i.i.i, i32 %conv.i13.i.i) #10, !dbg !71, !nosanitize !10
  %9 = extractvalue { i32, i1 } %8, 1, !dbg !71, !nosanitize !10
  br i1 %9, label %trap.i.i.i, label %cont.i.i.i, !dbg !71, !nosanitize !10
trap.i.i.i:
  tail call void @llvm.ubsantrap(i8 0) #11, !dbg !72, !nosanitize !10
  unreachable, !dbg !71, !nosanitize !10
cont.i.i.i:
  %10 = extractvalue { i32, i1 } %8, 0, !dbg !71, !nosanitize !10
  %idxprom6.i.i.i = sext i32 %10 to i64, !dbg !73
  %arrayidx7.i.i.i = getelementptr inbounds float, float* %0, i64 %idxprom6.i.i.i, !dbg !73
  %11 = load float, float* %arrayidx7.i.i.i, align 4, !dbg !73
  %call8.i.i.i = tail call %struct.pair @_Z6better4pairfi(%struct.pair* noundef nonnull byval(%struct.pair) align 4 %agg.tmp.i.i.i, float noundef %11, i32 noundef %i.064.i.i.i) #14, !dbg !74
  %rem9.i.i.i = urem i32 %i.064.i.i.i, 6, !dbg !75
  %idxprom10.i.i.i = zext i32 %rem9.i.i.i to i64, !dbg !76
  %arrayidx11.i.i.i = getelementptr inbounds [6 x i32], [6 x i32]* %own.i.i.i, i64 0, i64 %idxprom10.i.i.i, !dbg !76
  %12 = load i32, i32* %arrayidx11.i.i.i, align 4, !dbg !77
  %13 = tail call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %12, i32 %i.064.i.i.i) #10, !dbg !77, !nosanitize !10
  %14 = extractvalue { i32, i1 } %13, 1, !dbg !77, !nosanitize !10
  br i1 %14, label %trap.i.i.i, label %cont12.i.i.i, !dbg !77, !nosanitize !10
cont12.i.i.i:
  %15 = extractvalue %struct.pair %call8.i.i.i, 1, !dbg !74
  %16 = extractvalue %struct.pair %call8.i.i.i, 0, !dbg !74
  %17 = extractvalue { i32, i1 } %13, 0, !dbg !77, !nosanitize !10
  store i32 %17, i32* %arrayidx11.i.i.i, align 4, !dbg !77
  %18 = add nuw nsw i32 %i.064.i.i.i, 1, !dbg !78
  %exitcond.not.i.i.i = icmp eq i32 %18, %conv.i.i.i, !dbg !65
  br i1 %exitcond.not.i.i.i, label %cleanup.i.i.i.loopexit.split.loop.exit5, label %for.body.i.i.i, !dbg !66, !llvm.loop !79
cleanup.i.i.i.loopexit.split.loop.exit5:
  %19 = extractvalue %struct.pair %call8.i.i.i, 0, !dbg !74
  br label %cleanup.i.i.i, !dbg !81
cleanup.i.i.i:
  %best.sroa.0.0.lcssa.i.i.i = phi i32 [ 0, %entry ], [ %19, %cleanup.i.i.i.loopexit.split.loop.exit5 ], [ %best.sroa.0.065.i.i.i, %for.body.i.i.i ], !dbg !72
  %call2.i.i.i.i.i = tail call i32 @__wp_shuffle(i32 noundef 2, i32 noundef %best.sroa.0.0.lcssa.i.i.i, i32 noundef 1, i32 noundef 32) #13, !dbg !81
  %20 = zext i32 %rem.i.i.i to i64, !dbg !58
  %arrayidx16.i.i.i = getelementptr inbounds [64 x i32], [64 x i32]* %3, i64 0, i64 %20, !dbg !82
  store i32 %call2.i.i.i.i.i, i32* %arrayidx16.i.i.i, align 4, !dbg !83
  tail call void @__wp_barrier() #13, !dbg !84
  switch i32 %rem.i.i.i, label %sw.epilog.i.i.i [
    i32 1, label %sw.bb.i.i.i
    i32 4, label %_ZN4__wp5enterIXadL_Z1kPKfPiS3_iEELm4EEEvRAT0__KPKc.exit
    i32 9, label %sw.bb21.i.i.i
  ], !dbg !85
sw.bb.i.i.i:
  %rem17.i.i.i = srem i32 %conv.i.i.i, 6, !dbg !86
  %idxprom18.i.i.i = sext i32 %rem17.i.i.i to i64, !dbg !87
  %arrayidx19.i.i.i = getelementptr inbounds [6 x i32], [6 x i32]* %own.i.i.i, i64 0, i64 %idxprom18.i.i.i, !dbg !87
  %21 = load i32, i32* %arrayidx19.i.i.i, align 4, !dbg !87
  br label %sw.epilog.i.i.i, !dbg !88
sw.bb21.i.i.i:
  %arrayidx22.i.i.i = getelementptr inbounds i8, i8* %call.i.i.i.i, i64 12, !dbg !89
  %22 = bitcast i8* %arrayidx22.i.i.i to i32*, !dbg !89
  %23 = load i32, i32* %22, align 4, !dbg !89
  %cmp2.i.i.i.i.i = icmp slt i32 %23, %conv.i.i.i, !dbg !90
  %cond.i.i.i.i.i = select i1 %cmp2.i.i.i.i.i, i32 %23, i32 %conv.i.i.i, !dbg !90
  br label %sw.epilog.i.i.i, !dbg !91
sw.epilog.i.i.i:
  %n.addr.0.i.i.i = phi i32 [ %conv.i.i.i, %cleanup.i.i.i ], [ %cond.i.i.i.i.i, %sw.bb21.i.i.i ], [ %21, %sw.bb.i.i.i ], !dbg !58
  %call2.i.i60.i.i.i = tail call i32 @__wp_atomic32(i32 noundef 0, i32 noundef 0, i32 noundef 4, i8* noundef %call.i11.i.i, i32 noundef %n.addr.0.i.i.i, i32 noundef 0) #14, !dbg !92
  %24 = tail call i32 @llvm.ctpop.i32(i32 %n.addr.0.i.i.i) #10, !dbg !93, !range !52
  %arrayidx26.i.i.i = getelementptr inbounds i32, i32* %1, i64 %20, !dbg !94
  store i32 %24, i32* %arrayidx26.i.i.i, align 4, !dbg !95
  br label %_ZN4__wp5enterIXadL_Z1kPKfPiS3_iEELm4EEEvRAT0__KPKc.exit, !dbg !96
_ZN4__wp5enterIXadL_Z1kPKfPiS3_iEELm4EEEvRAT0__KPKc.exit:
  call void @llvm.lifetime.end.p0i8(i64 24, i8* nonnull %4) #10, !dbg !96
  call void @llvm.lifetime.end.p0i8(i64 8, i8* nonnull %2) #10, !dbg !96
  ret void, !dbg !97
}
!1 = !DIFile(filename: "<>warpool/integers.h", directory: ".", checksumkind: CSK_MD5, checksum: "b2683073a1843117cc163617f5fab004")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!7 = distinct !DISubprogram(name: "better", scope: !8, file: !8, line: 3, type: !9, scopeLine: 3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!8 = !DIFile(filename: "pure.asc", directory: ".")
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !DILocation(line: 3, column: 81, scope: !7)
!12 = !DILocation(line: 3, column: 77, scope: !7)
!13 = !DILocation(line: 3, column: 75, scope: !7)
!14 = !DILocation(line: 3, column: 68, scope: !7)
!15 = distinct !DISubprogram(name: "k", scope: !8, file: !8, line: 4, type: !9, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!16 = !DILocation(line: 5, column: 47, scope: !15)
!17 = !DILocation(line: 6, column: 2, scope: !15)
!18 = !DILocation(line: 6, column: 6, scope: !15)
!19 = !DILocation(line: 7, column: 10, scope: !15)
!20 = !DILocation(line: 7, column: 22, scope: !15)
!21 = !DILocation(line: 9, column: 20, scope: !15)
!22 = !DILocation(line: 9, column: 2, scope: !15)
!23 = !DILocation(line: 10, column: 6, scope: !15)
!24 = !DILocation(line: 10, column: 11, scope: !15)
!25 = !DILocation(line: 11, column: 16, scope: !15)
!26 = !DILocation(line: 11, column: 28, scope: !15)
!27 = !DILocation(line: 11, column: 26, scope: !15)
!28 = !DILocation(line: 0, scope: !15)
!29 = !DILocation(line: 11, column: 22, scope: !15)
!30 = !DILocation(line: 11, column: 9, scope: !15)
!31 = !DILocation(line: 12, column: 8, scope: !15)
!32 = !DILocation(line: 12, column: 2, scope: !15)
!33 = !DILocation(line: 12, column: 13, scope: !15)
!34 = !DILocation(line: 9, column: 26, scope: !15)
!35 = distinct !{!35, !22, !36, !37, !38}
!36 = !DILocation(line: 13, column: 2, scope: !15)
!37 = !{!"llvm.loop.mustprogress"}
!38 = !{!"llvm.loop.unroll.disable"}
!39 = !DILocation(line: 14, column: 12, scope: !15)
!40 = !DILocation(line: 14, column: 2, scope: !15)
!41 = !DILocation(line: 14, column: 10, scope: !15)
!42 = !DILocation(line: 15, column: 2, scope: !15)
!43 = !DILocation(line: 16, column: 2, scope: !15)
!44 = !DILocation(line: 16, column: 33, scope: !15)
!45 = !DILocation(line: 16, column: 27, scope: !15)
!46 = !DILocation(line: 16, column: 39, scope: !15)
!47 = !DILocation(line: 16, column: 81, scope: !15)
!48 = !DILocation(line: 16, column: 74, scope: !15)
!49 = !DILocation(line: 16, column: 91, scope: !15)
!50 = !DILocation(line: 17, column: 2, scope: !15)
!51 = !DILocation(line: 18, column: 9, scope: !15)
!52 = !{i32 0, i32 33}
!53 = !DILocation(line: 18, column: 2, scope: !15)
!54 = !DILocation(line: 18, column: 7, scope: !15)
!55 = !DILocation(line: 19, column: 2, scope: !15)
!56 = distinct !DISubprogram(name: "__wp_entry", scope: !8, file: !8, line: 4, type: !9, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !10)
!57 = !DILocation(line: 4, column: 32, scope: !56)
!58 = !DILocation(line: 4, column: 128, scope: !56)
!59 = !DILocation(line: 5, column: 47, scope: !15, inlinedAt: !60)
!60 = distinct !DILocation(line: 4, column: 128, scope: !56)
!61 = !DILocation(line: 6, column: 2, scope: !15, inlinedAt: !60)
!62 = !DILocation(line: 6, column: 6, scope: !15, inlinedAt: !60)
!63 = !DILocation(line: 7, column: 10, scope: !15, inlinedAt: !60)
!64 = !DILocation(line: 7, column: 22, scope: !15, inlinedAt: !60)
!65 = !DILocation(line: 9, column: 20, scope: !15, inlinedAt: !60)
!66 = !DILocation(line: 9, column: 2, scope: !15, inlinedAt: !60)
!67 = !DILocation(line: 10, column: 6, scope: !15, inlinedAt: !60)
!68 = !DILocation(line: 10, column: 11, scope: !15, inlinedAt: !60)
!69 = !DILocation(line: 11, column: 16, scope: !15, inlinedAt: !60)
!70 = !DILocation(line: 11, column: 28, scope: !15, inlinedAt: !60)
!71 = !DILocation(line: 11, column: 26, scope: !15, inlinedAt: !60)
!72 = !DILocation(line: 0, scope: !15, inlinedAt: !60)
!73 = !DILocation(line: 11, column: 22, scope: !15, inlinedAt: !60)
!74 = !DILocation(line: 11, column: 9, scope: !15, inlinedAt: !60)
!75 = !DILocation(line: 12, column: 8, scope: !15, inlinedAt: !60)
!76 = !DILocation(line: 12, column: 2, scope: !15, inlinedAt: !60)
!77 = !DILocation(line: 12, column: 13, scope: !15, inlinedAt: !60)
!78 = !DILocation(line: 9, column: 26, scope: !15, inlinedAt: !60)
!79 = distinct !{!79, !66, !80, !37, !38}
!80 = !DILocation(line: 13, column: 2, scope: !15, inlinedAt: !60)
!81 = !DILocation(line: 14, column: 12, scope: !15, inlinedAt: !60)
!82 = !DILocation(line: 14, column: 2, scope: !15, inlinedAt: !60)
!83 = !DILocation(line: 14, column: 10, scope: !15, inlinedAt: !60)
!84 = !DILocation(line: 15, column: 2, scope: !15, inlinedAt: !60)
!85 = !DILocation(line: 16, column: 2, scope: !15, inlinedAt: !60)
!86 = !DILocation(line: 16, column: 33, scope: !15, inlinedAt: !60)
!87 = !DILocation(line: 16, column: 27, scope: !15, inlinedAt: !60)
!88 = !DILocation(line: 16, column: 39, scope: !15, inlinedAt: !60)
!89 = !DILocation(line: 16, column: 81, scope: !15, inlinedAt: !60)
!90 = !DILocation(line: 16, column: 74, scope: !15, inlinedAt: !60)
!91 = !DILocation(line: 16, column: 91, scope: !15, inlinedAt: !60)
!92 = !DILocation(line: 17, column: 2, scope: !15, inlinedAt: !60)
!93 = !DILocation(line: 18, column: 9, scope: !15, inlinedAt: !60)
!94 = !DILocation(line: 18, column: 2, scope: !15, inlinedAt: !60)
!95 = !DILocation(line: 18, column: 7, scope: !15, inlinedAt: !60)
!96 = !DILocation(line: 19, column: 2, scope: !15, inlinedAt: !60)
!97 = !DILocation(line: 4, column: 159, scope: !56)
