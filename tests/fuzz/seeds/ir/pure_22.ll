%struct.pair = type { i32, float }
@_ZZ1kPKfPiS1_iE12__wp_ub_seen = internal global [64 x i32] zeroinitializer, align 4
@.str = private unnamed_addr constant [5 x i8] c"seen\00", align 1
@_ZL5steps = internal unnamed_addr constant [4 x i16] [i16 3, i16 -1, i16 4, i16 1], align 2
@.str1 = private unnamed_addr constant [2 x i8] c"k\00", align 1
@.str2 = private unnamed_addr constant [2 x i8] c"x\00", align 1
@.str3 = private unnamed_addr constant [2 x i8] c"y\00", align 1
@.str4 = private unnamed_addr constant [2 x i8] c"z\00", align 1
@.str5 = private unnamed_addr constant [2 x i8] c"n\00", align 1
define dso_local %struct.pair @_Z6better4pairfi(ptr noundef readonly byval(%struct.pair) align 4 captures(none) %a, float noundef %v, i32 noundef %i) local_unnamed_addr #0 !dbg !7 {
entry:
  %value = getelementptr inbounds nuw i8, ptr %a, i64 4, !dbg !11
  %0 = load float, ptr %value, align 4, !dbg !11
  %cmp = fcmp ogt float %v, %0, !dbg !12
  %retval.sroa.0.0.copyload = load i32, ptr %a, align 4, !dbg !13
  %retval.sroa.0.0 = select i1 %cmp, i32 %i, i32 %retval.sroa.0.0.copyload, !dbg !13
  %retval.sroa.3.0 = select i1 %cmp, float %v, float %0, !dbg !13
  %.fca.0.insert = insertvalue %struct.pair poison, i32 %retval.sroa.0.0, 0, !dbg !14
  %.fca.1.insert = insertvalue %struct.pair %.fca.0.insert, float %retval.sroa.3.0, 1, !dbg !14
  ret %struct.pair %.fca.1.insert, !dbg !15
}
define dso_local void @_Z1kPKfPiS1_i(ptr noundef readonly captures(none) %x, ptr noundef writeonly captures(none) %y, ptr noundef %z, i32 noundef %n) local_unnamed_addr #1 !dbg !16 {
entry:
  %own = alloca [6 x i32], align 4
  %agg.tmp = alloca %struct.pair, align 4
  %call.i = tail call noundef ptr @__wp_static_ub(ptr noundef nonnull @_ZZ1kPKfPiS1_iE12__wp_ub_seen, ptr noundef nonnull @.str, i64 noundef 256, i64 noundef 4) #9, !dbg !17
  call void @llvm.lifetime.start.p0(ptr nonnull %own) #10, !dbg !18
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %own, i8 0, i64 24, i1 false), !dbg !19
  %call.i46 = tail call noundef i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #9, !dbg !20
  %rem = and i32 %call.i46, 63, !dbg !21
  %cmp52 = icmp sgt i32 %n, 0, !dbg !22
  br i1 %cmp52, label %for.body.lr.ph, label %cleanup, !dbg !23
for.body.lr.ph:
  %best.sroa.6.0.agg.tmp.sroa_idx = getelementptr inbounds nuw i8, ptr %agg.tmp, i64 4
  %rem3 = and i32 %call.i46, 3
  %idxprom4 = zext nneg i32 %rem3 to i64
  %arrayidx5 = getelementptr inbounds nuw i16, ptr @_ZL5steps, i64 %idxprom4
  br label %for.body, !dbg !23
for.body:
  %best.sroa.0.055 = phi i32 [ 0, %for.body.lr.ph ], [ %3, %if.end ]
  %i.054 = phi i32 [ 0, %for.body.lr.ph ], [ %inc, %if.end ]
  %best.sroa.6.053 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %4, %if.end ]
  %idxprom = zext nneg i32 %i.054 to i64, !dbg !24
  %arrayidx = getelementptr inbounds nuw float, ptr %x, i64 %idxprom, !dbg !24
  %0 = load float, ptr %arrayidx, align 4, !dbg !24
  %cmp2 = fcmp olt float %0, 0.000000e+00, !dbg !25
  br i1 %cmp2, label %cleanup, label %if.end, !dbg !26
if.end:
  store i32 %best.sroa.0.055, ptr %agg.tmp, align 4, !dbg !27
  store float %best.sroa.6.053, ptr %best.sroa.6.0.agg.tmp.sroa_idx, align 4, !dbg !27
  %1 = load i16, ptr %arrayidx5, align 2, !dbg !28
  %conv = sext i16 %1 to i32, !dbg !28
  %add = add nsw i32 %i.054, %conv, !dbg !29
  %idxprom6 = sext i32 %add to i64, !dbg !30
  %arrayidx7 = getelementptr inbounds float, ptr %x, i64 %idxprom6, !dbg !30
  %2 = load float, ptr %arrayidx7, align 4, !dbg !30
  %call8 = tail call %struct.pair @_Z6better4pairfi(ptr noundef nonnull byval(%struct.pair) align 4 %agg.tmp, float noundef %2, i32 noundef %i.054) #11, !dbg !31
  %3 = extractvalue %struct.pair %call8, 0, !dbg !31
  %4 = extractvalue %struct.pair %call8, 1, !dbg !31
  %rem9 = urem i32 %i.054, 6, !dbg !32
  %idxprom10 = zext nneg i32 %rem9 to i64, !dbg !33
  %arrayidx11 = getelementptr inbounds nuw i32, ptr %own, i64 %idxprom10, !dbg !33
  %5 = load i32, ptr %arrayidx11, align 4, !dbg !34
  %add12 = add nsw i32 %5, %i.054, !dbg !35
  store i32 %add12, ptr %arrayidx11, align 4, !dbg !36
  %inc = add nuw nsw i32 %i.054, 1, !dbg !37
  %exitcond.not = icmp eq i32 %inc, %n, !dbg !38
  br i1 %exitcond.not, label %cleanup, label %for.body, !dbg !39, !llvm.loop !40
cleanup:
  %best.sroa.0.0.lcssa = phi i32 [ 0, %entry ], [ %3, %if.end ], [ %best.sroa.0.055, %for.body ], !dbg !45
  %call2.i = tail call i32 @__wp_shuffle(i32 noundef 2, i32 noundef %best.sroa.0.0.lcssa, i32 noundef 1, i32 noundef 32) #12, !dbg !46
  %idxprom14 = zext nneg i32 %rem to i64, !dbg !47
  %arrayidx15 = getelementptr inbounds nuw i32, ptr %call.i, i64 %idxprom14, !dbg !47
  store i32 %call2.i, ptr %arrayidx15, align 4, !dbg !48
  tail call void @__wp_barrier() #12, !dbg !49
  switch i32 %rem, label %sw.epilog [
    i32 1, label %sw.bb
    i32 4, label %cleanup26
    i32 9, label %sw.bb20
  ], !dbg !50
sw.bb:
  %rem16 = srem i32 %n, 6, !dbg !51
  %idxprom17 = sext i32 %rem16 to i64, !dbg !52
  %arrayidx18 = getelementptr inbounds i32, ptr %own, i64 %idxprom17, !dbg !52
  %6 = load i32, ptr %arrayidx18, align 4, !dbg !53
  br label %sw.epilog, !dbg !54
sw.bb20:
  %arrayidx21 = getelementptr inbounds nuw i8, ptr %call.i, i64 12, !dbg !55
  %7 = load i32, ptr %arrayidx21, align 4, !dbg !55
  %cond.i = tail call i32 @llvm.smin.i32(i32 %7, i32 %n), !dbg !56
  br label %sw.epilog, !dbg !57
sw.epilog:
  %n.addr.0 = phi i32 [ %n, %cleanup ], [ %6, %sw.bb ], [ %cond.i, %sw.bb20 ]
  %call2.i51 = tail call noundef i32 @__wp_atomic32(i32 noundef 0, i32 noundef 0, i32 noundef 4, ptr noundef %z, i32 noundef %n.addr.0, i32 noundef 0) #13, !dbg !58
  %8 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %n.addr.0), !dbg !59
  %arrayidx25 = getelementptr inbounds nuw i32, ptr %y, i64 %idxprom14, !dbg !60
  store i32 %8, ptr %arrayidx25, align 4, !dbg !61
  br label %cleanup26, !dbg !62
cleanup26:
  call void @llvm.lifetime.end.p0(ptr nonnull %own) #10, !dbg !62
  ret void, !dbg !63
}
define dso_local void @__wp_entry() local_unnamed_addr #1 !dbg !64 {
entry:
  %own.i = alloca [6 x i32], align 4
  %agg.tmp.i5 = alloca %struct.pair, align 4
  tail call void @__wp_describe_entry(ptr noundef nonnull @.str1) #13, !dbg !65
  tail call void @__wp_describe_parameter(ptr noundef nonnull @.str2, i1 noundef zeroext true, i32 noundef 2, i32 noundef 4) #13, !dbg !66
  tail call void @__wp_describe_parameter(ptr noundef nonnull @.str3, i1 noundef zeroext true, i32 noundef 0, i32 noundef 4) #13, !dbg !66
  tail call void @__wp_describe_parameter(ptr noundef nonnull @.str4, i1 noundef zeroext true, i32 noundef 0, i32 noundef 4) #13, !dbg !66
  tail call void @__wp_describe_parameter(ptr noundef nonnull @.str5, i1 noundef zeroext false, i32 noundef 0, i32 noundef 4) #13, !dbg !66
  %call.i2 = tail call noundef ptr @__wp_pointer_argument(i32 noundef 0) #9, !dbg !66
  %call.i = tail call noundef ptr @__wp_pointer_argument(i32 noundef 1) #9, !dbg !66
  %call.i3 = tail call noundef ptr @__wp_pointer_argument(i32 noundef 2) #9, !dbg !66
  %call.i4 = tail call i64 @__wp_number_argument(i32 noundef 3) #9, !dbg !66
  %conv.i = trunc i64 %call.i4 to i32, !dbg !66
  call void @llvm.lifetime.start.p0(ptr nonnull %agg.tmp.i5), !dbg !67
  %call.i.i = tail call noundef ptr @__wp_static_ub(ptr noundef nonnull @_ZZ1kPKfPiS1_iE12__wp_ub_seen, ptr noundef nonnull @.str, i64 noundef 256, i64 noundef 4) #9, !dbg !67
  call void @llvm.lifetime.start.p0(ptr nonnull %own.i) #10, !dbg !69
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 4 dereferenceable(24) %own.i, i8 0, i64 24, i1 false), !dbg !70
  %call.i46.i = tail call noundef i32 @__wp_coordinate(i32 noundef 0, i32 noundef 0) #9, !dbg !71
  %rem.i = and i32 %call.i46.i, 63, !dbg !72
  %cmp52.i = icmp sgt i32 %conv.i, 0, !dbg !73
  br i1 %cmp52.i, label %for.body.lr.ph.i, label %cleanup.i, !dbg !74
for.body.lr.ph.i:
  %best.sroa.6.0.agg.tmp.sroa_idx.i = getelementptr inbounds nuw i8, ptr %agg.tmp.i5, i64 4
  %rem3.i = and i32 %call.i46.i, 3
  %idxprom4.i = zext nneg i32 %rem3.i to i64
  %arrayidx5.i = getelementptr inbounds nuw i16, ptr @_ZL5steps, i64 %idxprom4.i
  br label %for.body.i, !dbg !74
for.body.i:
  %best.sroa.0.055.i = phi i32 [ 0, %for.body.lr.ph.i ], [ %3, %if.end.i ]
  %i.054.i = phi i32 [ 0, %for.body.lr.ph.i ], [ %inc.i, %if.end.i ]
  %best.sroa.6.053.i = phi float [ 0.000000e+00, %for.body.lr.ph.i ], [ %4, %if.end.i ]
  %idxprom.i = zext nneg i32 %i.054.i to i64, !dbg !75
  %arrayidx.i = getelementptr inbounds nuw float, ptr %call.i2, i64 %idxprom.i, !dbg !75
  %0 = load float, ptr %arrayidx.i, align 4, !dbg !75
  %cmp2.i = fcmp olt float %0, 0.000000e+00, !dbg !76
  br i1 %cmp2.i, label %cleanup.i, label %if.end.i, !dbg !77
if.end.i:
  store i32 %best.sroa.0.055.i, ptr %agg.tmp.i5, align 4, !dbg !78
  store float %best.sroa.6.053.i, ptr %best.sroa.6.0.agg.tmp.sroa_idx.i, align 4, !dbg !78
  %1 = load i16, ptr %arrayidx5.i, align 2, !dbg !79
  %conv.i6 = sext i16 %1 to i32, !dbg !79
  %add.i = add nsw i32 %i.054.i, %conv.i6, !dbg !80
  %idxprom6.i = sext i32 %add.i to i64, !dbg !81
  %arrayidx7.i = getelementptr inbounds float, ptr %call.i2, i64 %idxprom6.i, !dbg !81
  %2 = load float, ptr %arrayidx7.i, align 4, !dbg !81
  %call8.i = tail call %struct.pair @_Z6better4pairfi(ptr noundef nonnull byval(%struct.pair) align 4 %agg.tmp.i5, float noundef %2, i32 noundef %i.054.i) #11, !dbg !82
  %3 = extractvalue %struct.pair %call8.i, 0, !dbg !82
  %4 = extractvalue %struct.pair %call8.i, 1, !dbg !82
  %rem9.i = urem i32 %i.054.i, 6, !dbg !83
  %idxprom10.i = zext nneg i32 %rem9.i to i64, !dbg !84
  %arrayidx11.i = getelementptr inbounds nuw i32, ptr %own.i, i64 %idxprom10.i, !dbg !84
  %5 = load i32, ptr %arrayidx11.i, align 4, !dbg !85
  %add12.i = add nsw i32 %5, %i.054.i, !dbg !86
  store i32 %add12.i, ptr %arrayidx11.i, align 4, !dbg !87
  %inc.i = add nuw nsw i32 %i.054.i, 1, !dbg !88
  %exitcond.not.i = icmp eq i32 %inc.i, %conv.i, !dbg !89
  br i1 %exitcond.not.i, label %cleanup.i, label %for.body.i, !dbg !90, !llvm.loop !91
cleanup.i:
  %best.sroa.0.0.lcssa.i = phi i32 [ 0, %entry ], [ %3, %if.end.i ], [ %best.sroa.0.055.i, %for.body.i ], !dbg !94
  %call2.i.i = tail call i32 @__wp_shuffle(i32 noundef 2, i32 noundef %best.sroa.0.0.lcssa.i, i32 noundef 1, i32 noundef 32) #12, !dbg !95
  %idxprom14.i = zext nneg i32 %rem.i to i64, !dbg !96
  %arrayidx15.i = getelementptr inbounds nuw i32, ptr %call.i.i, i64 %idxprom14.i, !dbg !96
  store i32 %call2.i.i, ptr %arrayidx15.i, align 4, !dbg !97
  tail call void @__wp_barrier() #12, !dbg !98
  switch i32 %rem.i, label %sw.epilog.i [
    i32 1, label %sw.bb.i
    i32 4, label %_Z1kPKfPiS1_i.exit
    i32 9, label %sw.bb20.i
  ], !dbg !99
sw.bb.i:
  %rem16.i = srem i32 %conv.i, 6, !dbg !100
  %idxprom17.i = sext i32 %rem16.i to i64, !dbg !101
  %arrayidx18.i = getelementptr inbounds i32, ptr %own.i, i64 %idxprom17.i, !dbg !101
  %6 = load i32, ptr %arrayidx18.i, align 4, !dbg !102
  br label %sw.epilog.i, !dbg !103
sw.bb20.i:
  %arrayidx21.i = getelementptr inbounds nuw i8, ptr %call.i.i, i64 12, !dbg !104
  %7 = load i32, ptr %arrayidx21.i, align 4, !dbg !104
  %cond.i.i = tail call i32 @llvm.smin.i32(i32 %7, i32 %conv.i), !dbg !105
  br label %sw.epilog.i, !dbg !106
sw.epilog.i:
  %n.addr.0.i = phi i32 [ %conv.i, %cleanup.i ], [ %6, %sw.bb.i ], [ %cond.i.i, %sw.bb20.i ]
  %call2.i51.i = tail call noundef i32 @__wp_atomic32(i32 noundef 0, i32 noundef 0, i32 noundef 4, ptr noundef %call.i3, i32 noundef %n.addr.0.i, i32 noundef 0) #13, !dbg !107
  %8 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %n.addr.0.i), !dbg !108
  %arrayidx25.i = getelementptr inbounds nuw i32, ptr %call.i, i64 %idxprom14.i, !dbg !109
  store i32 %8, ptr %arrayidx25.i, align 4, !dbg !110
  br label %_Z1kPKfPiS1_i.exit, !dbg !111
_Z1kPKfPiS1_i.exit:
  call void @llvm.lifetime.end.p0(ptr nonnull %own.i) #10, !dbg !111
  call void @llvm.lifetime.end.p0(ptr nonnull %agg.tmp.i5), !dbg !112
  ret void, !dbg !113
}
!1 = !DIFile(filename: "<>warpool/integers.h", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!7 = distinct !DISubprogram(name: "better", scope: !8, file: !8, line: 3, type: !9, scopeLine: 3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!8 = !DIFile(filename: "pure.asc", directory: ".")
!9 = !DISubroutineType(types: !10)
!10 = !{}
!11 = !DILocation(line: 3, column: 81, scope: !7)
!12 = !DILocation(line: 3, column: 77, scope: !7, atomGroup: 2, atomRank: 2)
!13 = !DILocation(line: 3, column: 75, scope: !7, atomGroup: 2, atomRank: 1)
!14 = !DILocation(line: 3, column: 68, scope: !7, atomGroup: 1, atomRank: 2)
!15 = !DILocation(line: 3, column: 68, scope: !7, atomGroup: 1, atomRank: 1)
!16 = distinct !DISubprogram(name: "k", scope: !8, file: !8, line: 4, type: !9, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!17 = !DILocation(line: 5, column: 47, scope: !16)
!18 = !DILocation(line: 6, column: 2, scope: !16)
!19 = !DILocation(line: 6, column: 6, scope: !16, atomGroup: 2, atomRank: 1)
!20 = !DILocation(line: 7, column: 10, scope: !16)
!21 = !DILocation(line: 7, column: 22, scope: !16, atomGroup: 3, atomRank: 2)
!22 = !DILocation(line: 9, column: 20, scope: !16, atomGroup: 22, atomRank: 1)
!23 = !DILocation(line: 9, column: 2, scope: !16, atomGroup: 23, atomRank: 1)
!24 = !DILocation(line: 10, column: 6, scope: !16)
!25 = !DILocation(line: 10, column: 11, scope: !16, atomGroup: 8, atomRank: 2)
!26 = !DILocation(line: 10, column: 11, scope: !16, atomGroup: 8, atomRank: 1)
!27 = !DILocation(line: 11, column: 16, scope: !16)
!28 = !DILocation(line: 11, column: 28, scope: !16)
!29 = !DILocation(line: 11, column: 26, scope: !16)
!30 = !DILocation(line: 11, column: 22, scope: !16)
!31 = !DILocation(line: 11, column: 9, scope: !16)
!32 = !DILocation(line: 12, column: 8, scope: !16)
!33 = !DILocation(line: 12, column: 2, scope: !16)
!34 = !DILocation(line: 12, column: 13, scope: !16)
!35 = !DILocation(line: 12, column: 13, scope: !16, atomGroup: 11, atomRank: 2)
!36 = !DILocation(line: 12, column: 13, scope: !16, atomGroup: 11, atomRank: 1)
!37 = !DILocation(line: 9, column: 26, scope: !16, atomGroup: 12, atomRank: 2)
!38 = !DILocation(line: 9, column: 20, scope: !16, atomGroup: 6, atomRank: 1)
!39 = !DILocation(line: 9, column: 2, scope: !16, atomGroup: 7, atomRank: 1)
!40 = distinct !{!40, !41, !42, !43, !44}
!41 = !DILocation(line: 9, column: 2, scope: !16)
!42 = !DILocation(line: 13, column: 2, scope: !16)
!43 = !{!"llvm.loop.mustprogress"}
!44 = !{!"llvm.loop.unroll.disable"}
!45 = !DILocation(line: 0, scope: !16)
!46 = !DILocation(line: 14, column: 12, scope: !16)
!47 = !DILocation(line: 14, column: 2, scope: !16)
!48 = !DILocation(line: 14, column: 10, scope: !16, atomGroup: 14, atomRank: 1)
!49 = !DILocation(line: 15, column: 2, scope: !16)
!50 = !DILocation(line: 16, column: 2, scope: !16, atomGroup: 15, atomRank: 1)
!51 = !DILocation(line: 16, column: 33, scope: !16)
!52 = !DILocation(line: 16, column: 27, scope: !16)
!53 = !DILocation(line: 16, column: 27, scope: !16, atomGroup: 16, atomRank: 2)
!54 = !DILocation(line: 16, column: 39, scope: !16, atomGroup: 17, atomRank: 1)
!55 = !DILocation(line: 16, column: 81, scope: !16)
!56 = !DILocation(line: 16, column: 74, scope: !16)
!57 = !DILocation(line: 16, column: 91, scope: !16)
!58 = !DILocation(line: 17, column: 2, scope: !16)
!59 = !DILocation(line: 18, column: 9, scope: !16, atomGroup: 20, atomRank: 2)
!60 = !DILocation(line: 18, column: 2, scope: !16)
!61 = !DILocation(line: 18, column: 7, scope: !16, atomGroup: 20, atomRank: 1)
!62 = !DILocation(line: 19, column: 2, scope: !16)
!63 = !DILocation(line: 19, column: 2, scope: !16, atomGroup: 21, atomRank: 1)
!64 = distinct !DISubprogram(name: "__wp_entry", scope: !8, file: !8, line: 4, type: !9, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!65 = !DILocation(line: 4, column: 32, scope: !64)
!66 = !DILocation(line: 4, column: 128, scope: !64)
!67 = !DILocation(line: 5, column: 47, scope: !16, inlinedAt: !68)
!68 = distinct !DILocation(line: 4, column: 128, scope: !64)
!69 = !DILocation(line: 6, column: 2, scope: !16, inlinedAt: !68)
!70 = !DILocation(line: 6, column: 6, scope: !16, inlinedAt: !68, atomGroup: 2, atomRank: 1)
!71 = !DILocation(line: 7, column: 10, scope: !16, inlinedAt: !68)
!72 = !DILocation(line: 7, column: 22, scope: !16, inlinedAt: !68, atomGroup: 3, atomRank: 2)
!73 = !DILocation(line: 9, column: 20, scope: !16, inlinedAt: !68, atomGroup: 22, atomRank: 1)
!74 = !DILocation(line: 9, column: 2, scope: !16, inlinedAt: !68, atomGroup: 23, atomRank: 1)
!75 = !DILocation(line: 10, column: 6, scope: !16, inlinedAt: !68)
!76 = !DILocation(line: 10, column: 11, scope: !16, inlinedAt: !68, atomGroup: 8, atomRank: 2)
!77 = !DILocation(line: 10, column: 11, scope: !16, inlinedAt: !68, atomGroup: 8, atomRank: 1)
!78 = !DILocation(line: 11, column: 16, scope: !16, inlinedAt: !68)
!79 = !DILocation(line: 11, column: 28, scope: !16, inlinedAt: !68)
!80 = !DILocation(line: 11, column: 26, scope: !16, inlinedAt: !68)
!81 = !DILocation(line: 11, column: 22, scope: !16, inlinedAt: !68)
!82 = !DILocation(line: 11, column: 9, scope: !16, inlinedAt: !68)
!83 = !DILocation(line: 12, column: 8, scope: !16, inlinedAt: !68)
!84 = !DILocation(line: 12, column: 2, scope: !16, inlinedAt: !68)
!85 = !DILocation(line: 12, column: 13, scope: !16, inlinedAt: !68)
!86 = !DILocation(line: 12, column: 13, scope: !16, inlinedAt: !68, atomGroup: 11, atomRank: 2)
!87 = !DILocation(line: 12, column: 13, scope: !16, inlinedAt: !68, atomGroup: 11, atomRank: 1)
!88 = !DILocation(line: 9, column: 26, scope: !16, inlinedAt: !68, atomGroup: 12, atomRank: 2)
!89 = !DILocation(line: 9, column: 20, scope: !16, inlinedAt: !68, atomGroup: 6, atomRank: 1)
!90 = !DILocation(line: 9, column: 2, scope: !16, inlinedAt: !68, atomGroup: 7, atomRank: 1)
!91 = distinct !{!91, !92, !93, !43, !44}
!92 = !DILocation(line: 9, column: 2, scope: !16, inlinedAt: !68)
!93 = !DILocation(line: 13, column: 2, scope: !16, inlinedAt: !68)
!94 = !DILocation(line: 0, scope: !16, inlinedAt: !68)
!95 = !DILocation(line: 14, column: 12, scope: !16, inlinedAt: !68)
!96 = !DILocation(line: 14, column: 2, scope: !16, inlinedAt: !68)
!97 = !DILocation(line: 14, column: 10, scope: !16, inlinedAt: !68, atomGroup: 14, atomRank: 1)
!98 = !DILocation(line: 15, column: 2, scope: !16, inlinedAt: !68)
!99 = !DILocation(line: 16, column: 2, scope: !16, inlinedAt: !68, atomGroup: 15, atomRank: 1)
!100 = !DILocation(line: 16, column: 33, scope: !16, inlinedAt: !68)
!101 = !DILocation(line: 16, column: 27, scope: !16, inlinedAt: !68)
!102 = !DILocation(line: 16, column: 27, scope: !16, inlinedAt: !68, atomGroup: 16, atomRank: 2)
!103 = !DILocation(line: 16, column: 39, scope: !16, inlinedAt: !68, atomGroup: 17, atomRank: 1)
!104 = !DILocation(line: 16, column: 81, scope: !16, inlinedAt: !68)
!105 = !DILocation(line: 16, column: 74, scope: !16, inlinedAt: !68)
!106 = !DILocation(line: 16, column: 91, scope: !16, inlinedAt: !68)
!107 = !DILocation(line: 17, column: 2, scope: !16, inlinedAt: !68)
!108 = !DILocation(line: 18, column: 9, scope: !16, inlinedAt: !68, atomGroup: 20, atomRank: 2)
!109 = !DILocation(line: 18, column: 2, scope: !16, inlinedAt: !68)
!110 = !DILocation(line: 18, column: 7, scope: !16, inlinedAt: !68, atomGroup: 20, atomRank: 1)
!111 = !DILocation(line: 19, column: 2, scope: !16, inlinedAt: !68)
!112 = !DILocation(line: 19, column: 2, scope: !16, inlinedAt: !68, atomGroup: 21, atomRank: 1)
!113 = !DILocation(line: 4, column: 159, scope: !64, atomGroup: 2, atomRank: 1)
!114 = !DISubprogram(name: "__wp_describe_entry", scope: !115, file: !115, line: 44, type: !9, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!115 = !DIFile(filename: "<>warpool/builtins.h", directory: ".")
