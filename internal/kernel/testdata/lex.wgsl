// lex
@group(0) @binding(0) var<storage, read> text_0: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read> tables_1: array<u32>;
@group(0) @binding(2) var<storage, read> tasks_2: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> summaries_3: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> classes_4: array<vec4<u32>>;
struct Dispatch { first_group: u32, groups: u32, text_0_len: u32, tables_1_len: u32, tasks_2_len: u32, summaries_3_len: u32, classes_4_len: u32, count_5: u32, stride_6: u32 }
@group(0) @binding(5) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v7 = group_id * 64u;
  let v8 = v7 + local_id;
  let v9 = v8 % dispatch.stride_6;
  let v10 = v9 != 0u;
  if v10 {
    return;
  }
  let v11 = group_id * 64u;
  let v12 = v11 + local_id;
  let v13 = v12 / dispatch.stride_6;
  let v14 = dispatch.count_5 + 31u;
  let v15 = v14 / 32u;
  let v16 = v13 % 32u;
  let v17 = v16 * v15;
  let v18 = v13 / 32u;
  let v19 = v17 + v18;
  let v20 = v13 / 32u;
  let v21 = v15 <= v20;
  let v22 = dispatch.count_5 <= v19;
  let v23 = v21 | v22;
  if v23 {
    return;
  }
  let v24 = v19 * 3u;
  let v25 = tasks_2[v24];
  let v26 = v25.x;
  let v27 = v25.y;
  let v28 = v25.z;
  let v29 = v25.w;
  let v30 = v29 >> 16u;
  var stack_31 = array<u32, 16>();
  let v32 = v28 + 32u;
  var entry_33 = v30;
  var sp_34 = 31u;
  var near_35 = 0u;
  var steps_36 = 0u;
  var changed_37 = 32u;
  var read_38 = 32u;
  var highest_39 = 0u;
  let v40 = v19 * 3u;
  let v41 = v40 + 1u;
  let v42 = tasks_2[v41];
  let v43 = v42.x;
  let v44 = v42.y;
  let v45 = v42.z;
  let v46 = v42.w;
  stack_31[0u] = v43;
  stack_31[1u] = v44;
  stack_31[2u] = v45;
  stack_31[3u] = v46;
  let v47 = v19 * 3u;
  let v48 = v47 + 2u;
  let v49 = tasks_2[v48];
  let v50 = v49.x;
  let v51 = v49.y;
  let v52 = v49.z;
  let v53 = v49.w;
  stack_31[4u] = v50;
  stack_31[5u] = v51;
  stack_31[6u] = v52;
  stack_31[7u] = v53;
  let v54 = stack_31[7u];
  near_35 = v54;
  let v55 = v29 & 65535u;
  let v56 = v26 + v55;
  var i_57 = v26;
  loop {
    let v58 = i_57;
    let v59 = v56 <= v58;
    if v59 {
      break;
    }
    let v60 = v58 + 32u;
    i_57 = v60;
    let v61 = steps_36;
    let v62 = 3967u < v61;
    if v62 {
      break;
    }
    let v63 = v58 >> 4u;
    let v64 = text_0[v63];
    let v65 = v64.x;
    let v66 = v64.y;
    let v67 = v64.z;
    let v68 = v64.w;
    var word_69 = v65;
    var word_70 = v66;
    var word_71 = v67;
    var word_72 = v68;
    var classes_73 = 0u;
    var classes_74 = 0u;
    let v75 = v58 >> 4u;
    let v76 = v75 + 1u;
    let v77 = text_0[v76];
    let v78 = v77.x;
    let v79 = v77.y;
    let v80 = v77.z;
    let v81 = v77.w;
    var word_82 = v78;
    var word_83 = v79;
    var word_84 = v80;
    var classes_85 = 0u;
    var classes_86 = 0u;
    let v87 = v58 + 32u;
    var i_88 = v58;
    loop {
      let v89 = i_88;
      let v90 = v87 <= v89;
      if v90 {
        break;
      }
      let v91 = v89 + 4u;
      i_88 = v91;
      let v92 = v89 & 4u;
      let v93 = v92 != 0u;
      let v94 = !v93;
      let v95 = classes_74;
      let v96 = classes_73;
      let v97 = select(v96, v95, v94);
      classes_73 = v97;
      let v98 = v89 & 4u;
      let v99 = v98 != 0u;
      let v100 = !v99;
      let v101 = classes_85;
      let v102 = classes_74;
      let v103 = select(v102, v101, v100);
      classes_74 = v103;
      let v104 = v89 & 4u;
      let v105 = v104 != 0u;
      let v106 = !v105;
      let v107 = classes_86;
      let v108 = classes_85;
      let v109 = select(v108, v107, v106);
      classes_85 = v109;
      let v110 = word_69;
      let v111 = v110 & 255u;
      let v112 = entry_33;
      let v113 = v112 & 65535u;
      let v114 = v113 * 288u;
      let v115 = v32 + v111;
      let v116 = v114 + v115;
      let v117 = tables_1[v116];
      entry_33 = v117;
      let v118 = entry_33;
      let v119 = v118 & 0x6c00000u;
      let v120 = v119 != 0u;
      if v120 {
        let v121 = entry_33;
        let v122 = v121 & 0x400000u;
        let v123 = v122 != 0u;
        if v123 {
          let v124 = read_38;
          let v125 = sp_34;
          let v126 = min(v124, v125);
          read_38 = v126;
          let v127 = sp_34;
          let v128 = v127 << 3u;
          let v129 = near_35;
          let v130 = v129 >> (v128 & 31u);
          let v131 = v130 & 255u;
          let v132 = entry_33;
          let v133 = v132 & 65535u;
          let v134 = v133 * 288u;
          let v135 = v32 + v131;
          let v136 = v134 + v135;
          let v137 = tables_1[v136];
          entry_33 = v137;
        }
        let v138 = entry_33;
        let v139 = v138 & 0x800000u;
        let v140 = v139 != 0u;
        if v140 {
          var ahead_141 = v89;
          var depth_142 = 0u;
          loop {
            let v143 = steps_36;
            let v144 = v143 + 1u;
            steps_36 = v144;
            var symbol_145 = v111;
            let v146 = entry_33;
            let v147 = v146 >> 16u;
            let v148 = v147 & 63u;
            let v149 = entry_33;
            let v150 = v149 & 0x1000000u;
            let v151 = v150 != 0u;
            if v151 {
              let v152 = entry_33;
              let v153 = v152 & 0x2000000u;
              let v154 = v153 != 0u;
              if v154 {
                let v155 = changed_37;
                let v156 = sp_34;
                let v157 = min(v155, v156);
                changed_37 = v157;
                let v158 = sp_34;
                let v159 = v158 - 1u;
                sp_34 = v159;
                let v160 = sp_34;
                let v161 = v160 & 63u;
                let v162 = v161 >> 2u;
                let v163 = stack_31[v162];
                near_35 = v163;
              }
              let v164 = entry_33;
              let v165 = v164 & 0x4000000u;
              let v166 = v165 != 0u;
              if v166 {
                let v167 = entry_33;
                let v168 = v167 & 0x8000000u;
                let v169 = v168 != 0u;
                let v170 = u32(v169);
                let v171 = sp_34;
                let v172 = v171 + v170;
                sp_34 = v172;
                let v173 = changed_37;
                let v174 = sp_34;
                let v175 = min(v173, v174);
                changed_37 = v175;
                let v176 = highest_39;
                let v177 = sp_34;
                let v178 = max(v176, v177);
                highest_39 = v178;
                let v179 = sp_34;
                let v180 = v179 << 3u;
                let v181 = 255u << (v180 & 31u);
                let v182 = ~v181;
                let v183 = near_35;
                let v184 = v183 & v182;
                let v185 = entry_33;
                let v186 = v185 >> 16u;
                let v187 = v186 & 63u;
                let v188 = v187 << (v180 & 31u);
                let v189 = v184 | v188;
                near_35 = v189;
                let v190 = sp_34;
                let v191 = v190 & 63u;
                let v192 = v191 >> 2u;
                let v193 = near_35;
                stack_31[v192] = v193;
              }
              ahead_141 = v89;
              depth_142 = 0u;
            } else {
              let v194 = v148 == 5u;
              if v194 {
                let v195 = ahead_141;
                let v196 = v195 + 1u;
                ahead_141 = v196;
                symbol_145 = 256u;
                let v197 = ahead_141;
                let v198 = v197 < v27;
                let v199 = ahead_141;
                let v200 = v199 - v89;
                let v201 = v200 < 1024u;
                let v202 = v198 & v201;
                if v202 {
                  let v203 = ahead_141;
                  let v204 = v203 >> 2u;
                  let v205 = text_0[v204 >> 2u][v204 & 3u];
                  let v206 = v203 << 3u;
                  let v207 = v205 >> (v206 & 31u);
                  let v208 = v207 & 255u;
                  symbol_145 = v208;
                }
              } else {
                let v209 = depth_142;
                let v210 = v209 + 1u;
                depth_142 = v210;
                let v211 = v148 != 7u;
                let v212 = depth_142;
                let v213 = sp_34;
                let v214 = v213 < v212;
                let v215 = v211 | v214;
                let v216 = steps_36;
                let v217 = select(v216, 3968u, v215);
                steps_36 = v217;
                let v218 = sp_34;
                let v219 = depth_142;
                let v220 = v218 - v219;
                let v221 = read_38;
                let v222 = min(v221, v220);
                read_38 = v222;
                let v223 = sp_34;
                let v224 = depth_142;
                let v225 = v223 - v224;
                let v226 = v225 & 63u;
                let v227 = v226 >> 2u;
                let v228 = stack_31[v227];
                let v229 = v226 << 3u;
                let v230 = v228 >> (v229 & 31u);
                let v231 = v230 & 255u;
                symbol_145 = v231;
              }
            }
            let v232 = steps_36;
            let v233 = 3967u < v232;
            if v233 {
              entry_33 = 0u;
              break;
            }
            let v234 = entry_33;
            let v235 = v234 & 65535u;
            let v236 = v235 * 288u;
            let v237 = symbol_145;
            let v238 = v32 + v237;
            let v239 = v236 + v238;
            let v240 = tables_1[v239];
            entry_33 = v240;
            let v241 = entry_33;
            let v242 = v241 & 0x400000u;
            let v243 = v242 != 0u;
            if v243 {
              let v244 = read_38;
              let v245 = sp_34;
              let v246 = min(v244, v245);
              read_38 = v246;
              let v247 = sp_34;
              let v248 = v247 << 3u;
              let v249 = near_35;
              let v250 = v249 >> (v248 & 31u);
              let v251 = v250 & 255u;
              let v252 = entry_33;
              let v253 = v252 & 65535u;
              let v254 = v253 * 288u;
              let v255 = v32 + v251;
              let v256 = v254 + v255;
              let v257 = tables_1[v256];
              entry_33 = v257;
            }
            let v258 = entry_33;
            let v259 = v258 & 0x800000u;
            let v260 = v259 != 0u;
            let v261 = !v260;
            if v261 {
              break;
            }
          }
        }
        let v262 = entry_33;
        let v263 = v262 & 0x2000000u;
        let v264 = v263 != 0u;
        if v264 {
          let v265 = changed_37;
          let v266 = sp_34;
          let v267 = min(v265, v266);
          changed_37 = v267;
          let v268 = sp_34;
          let v269 = v268 - 1u;
          sp_34 = v269;
          let v270 = sp_34;
          let v271 = v270 & 63u;
          let v272 = v271 >> 2u;
          let v273 = stack_31[v272];
          near_35 = v273;
        }
        let v274 = entry_33;
        let v275 = v274 & 0x4000000u;
        let v276 = v275 != 0u;
        if v276 {
          let v277 = entry_33;
          let v278 = v277 & 0x8000000u;
          let v279 = v278 != 0u;
          let v280 = u32(v279);
          let v281 = sp_34;
          let v282 = v281 + v280;
          sp_34 = v282;
          let v283 = changed_37;
          let v284 = sp_34;
          let v285 = min(v283, v284);
          changed_37 = v285;
          let v286 = highest_39;
          let v287 = sp_34;
          let v288 = max(v286, v287);
          highest_39 = v288;
          let v289 = sp_34;
          let v290 = v289 << 3u;
          let v291 = 255u << (v290 & 31u);
          let v292 = ~v291;
          let v293 = near_35;
          let v294 = v293 & v292;
          let v295 = entry_33;
          let v296 = v295 >> 16u;
          let v297 = v296 & 63u;
          let v298 = v297 << (v290 & 31u);
          let v299 = v294 | v298;
          near_35 = v299;
          let v300 = sp_34;
          let v301 = v300 & 63u;
          let v302 = v301 >> 2u;
          let v303 = near_35;
          stack_31[v302] = v303;
        }
      }
      let v304 = classes_86;
      let v305 = v304 >> 4u;
      let v306 = entry_33;
      let v307 = v306 & 0xf0000000u;
      let v308 = v305 | v307;
      classes_86 = v308;
      let v309 = v89 + 1u;
      let v310 = word_69;
      let v311 = v310 >> 8u;
      let v312 = v311 & 255u;
      let v313 = entry_33;
      let v314 = v313 & 65535u;
      let v315 = v314 * 288u;
      let v316 = v32 + v312;
      let v317 = v315 + v316;
      let v318 = tables_1[v317];
      entry_33 = v318;
      let v319 = entry_33;
      let v320 = v319 & 0x6c00000u;
      let v321 = v320 != 0u;
      if v321 {
        let v322 = entry_33;
        let v323 = v322 & 0x400000u;
        let v324 = v323 != 0u;
        if v324 {
          let v325 = read_38;
          let v326 = sp_34;
          let v327 = min(v325, v326);
          read_38 = v327;
          let v328 = sp_34;
          let v329 = v328 << 3u;
          let v330 = near_35;
          let v331 = v330 >> (v329 & 31u);
          let v332 = v331 & 255u;
          let v333 = entry_33;
          let v334 = v333 & 65535u;
          let v335 = v334 * 288u;
          let v336 = v32 + v332;
          let v337 = v335 + v336;
          let v338 = tables_1[v337];
          entry_33 = v338;
        }
        let v339 = entry_33;
        let v340 = v339 & 0x800000u;
        let v341 = v340 != 0u;
        if v341 {
          var ahead_342 = v309;
          var depth_343 = 0u;
          loop {
            let v344 = steps_36;
            let v345 = v344 + 1u;
            steps_36 = v345;
            var symbol_346 = v312;
            let v347 = entry_33;
            let v348 = v347 >> 16u;
            let v349 = v348 & 63u;
            let v350 = entry_33;
            let v351 = v350 & 0x1000000u;
            let v352 = v351 != 0u;
            if v352 {
              let v353 = entry_33;
              let v354 = v353 & 0x2000000u;
              let v355 = v354 != 0u;
              if v355 {
                let v356 = changed_37;
                let v357 = sp_34;
                let v358 = min(v356, v357);
                changed_37 = v358;
                let v359 = sp_34;
                let v360 = v359 - 1u;
                sp_34 = v360;
                let v361 = sp_34;
                let v362 = v361 & 63u;
                let v363 = v362 >> 2u;
                let v364 = stack_31[v363];
                near_35 = v364;
              }
              let v365 = entry_33;
              let v366 = v365 & 0x4000000u;
              let v367 = v366 != 0u;
              if v367 {
                let v368 = entry_33;
                let v369 = v368 & 0x8000000u;
                let v370 = v369 != 0u;
                let v371 = u32(v370);
                let v372 = sp_34;
                let v373 = v372 + v371;
                sp_34 = v373;
                let v374 = changed_37;
                let v375 = sp_34;
                let v376 = min(v374, v375);
                changed_37 = v376;
                let v377 = highest_39;
                let v378 = sp_34;
                let v379 = max(v377, v378);
                highest_39 = v379;
                let v380 = sp_34;
                let v381 = v380 << 3u;
                let v382 = 255u << (v381 & 31u);
                let v383 = ~v382;
                let v384 = near_35;
                let v385 = v384 & v383;
                let v386 = entry_33;
                let v387 = v386 >> 16u;
                let v388 = v387 & 63u;
                let v389 = v388 << (v381 & 31u);
                let v390 = v385 | v389;
                near_35 = v390;
                let v391 = sp_34;
                let v392 = v391 & 63u;
                let v393 = v392 >> 2u;
                let v394 = near_35;
                stack_31[v393] = v394;
              }
              ahead_342 = v309;
              depth_343 = 0u;
            } else {
              let v395 = v349 == 5u;
              if v395 {
                let v396 = ahead_342;
                let v397 = v396 + 1u;
                ahead_342 = v397;
                symbol_346 = 256u;
                let v398 = ahead_342;
                let v399 = v398 < v27;
                let v400 = ahead_342;
                let v401 = v400 - v309;
                let v402 = v401 < 1024u;
                let v403 = v399 & v402;
                if v403 {
                  let v404 = ahead_342;
                  let v405 = v404 >> 2u;
                  let v406 = text_0[v405 >> 2u][v405 & 3u];
                  let v407 = v404 << 3u;
                  let v408 = v406 >> (v407 & 31u);
                  let v409 = v408 & 255u;
                  symbol_346 = v409;
                }
              } else {
                let v410 = depth_343;
                let v411 = v410 + 1u;
                depth_343 = v411;
                let v412 = v349 != 7u;
                let v413 = depth_343;
                let v414 = sp_34;
                let v415 = v414 < v413;
                let v416 = v412 | v415;
                let v417 = steps_36;
                let v418 = select(v417, 3968u, v416);
                steps_36 = v418;
                let v419 = sp_34;
                let v420 = depth_343;
                let v421 = v419 - v420;
                let v422 = read_38;
                let v423 = min(v422, v421);
                read_38 = v423;
                let v424 = sp_34;
                let v425 = depth_343;
                let v426 = v424 - v425;
                let v427 = v426 & 63u;
                let v428 = v427 >> 2u;
                let v429 = stack_31[v428];
                let v430 = v427 << 3u;
                let v431 = v429 >> (v430 & 31u);
                let v432 = v431 & 255u;
                symbol_346 = v432;
              }
            }
            let v433 = steps_36;
            let v434 = 3967u < v433;
            if v434 {
              entry_33 = 0u;
              break;
            }
            let v435 = entry_33;
            let v436 = v435 & 65535u;
            let v437 = v436 * 288u;
            let v438 = symbol_346;
            let v439 = v32 + v438;
            let v440 = v437 + v439;
            let v441 = tables_1[v440];
            entry_33 = v441;
            let v442 = entry_33;
            let v443 = v442 & 0x400000u;
            let v444 = v443 != 0u;
            if v444 {
              let v445 = read_38;
              let v446 = sp_34;
              let v447 = min(v445, v446);
              read_38 = v447;
              let v448 = sp_34;
              let v449 = v448 << 3u;
              let v450 = near_35;
              let v451 = v450 >> (v449 & 31u);
              let v452 = v451 & 255u;
              let v453 = entry_33;
              let v454 = v453 & 65535u;
              let v455 = v454 * 288u;
              let v456 = v32 + v452;
              let v457 = v455 + v456;
              let v458 = tables_1[v457];
              entry_33 = v458;
            }
            let v459 = entry_33;
            let v460 = v459 & 0x800000u;
            let v461 = v460 != 0u;
            let v462 = !v461;
            if v462 {
              break;
            }
          }
        }
        let v463 = entry_33;
        let v464 = v463 & 0x2000000u;
        let v465 = v464 != 0u;
        if v465 {
          let v466 = changed_37;
          let v467 = sp_34;
          let v468 = min(v466, v467);
          changed_37 = v468;
          let v469 = sp_34;
          let v470 = v469 - 1u;
          sp_34 = v470;
          let v471 = sp_34;
          let v472 = v471 & 63u;
          let v473 = v472 >> 2u;
          let v474 = stack_31[v473];
          near_35 = v474;
        }
        let v475 = entry_33;
        let v476 = v475 & 0x4000000u;
        let v477 = v476 != 0u;
        if v477 {
          let v478 = entry_33;
          let v479 = v478 & 0x8000000u;
          let v480 = v479 != 0u;
          let v481 = u32(v480);
          let v482 = sp_34;
          let v483 = v482 + v481;
          sp_34 = v483;
          let v484 = changed_37;
          let v485 = sp_34;
          let v486 = min(v484, v485);
          changed_37 = v486;
          let v487 = highest_39;
          let v488 = sp_34;
          let v489 = max(v487, v488);
          highest_39 = v489;
          let v490 = sp_34;
          let v491 = v490 << 3u;
          let v492 = 255u << (v491 & 31u);
          let v493 = ~v492;
          let v494 = near_35;
          let v495 = v494 & v493;
          let v496 = entry_33;
          let v497 = v496 >> 16u;
          let v498 = v497 & 63u;
          let v499 = v498 << (v491 & 31u);
          let v500 = v495 | v499;
          near_35 = v500;
          let v501 = sp_34;
          let v502 = v501 & 63u;
          let v503 = v502 >> 2u;
          let v504 = near_35;
          stack_31[v503] = v504;
        }
      }
      let v505 = classes_86;
      let v506 = v505 >> 4u;
      let v507 = entry_33;
      let v508 = v507 & 0xf0000000u;
      let v509 = v506 | v508;
      classes_86 = v509;
      let v510 = v89 + 2u;
      let v511 = word_69;
      let v512 = v511 >> 16u;
      let v513 = v512 & 255u;
      let v514 = entry_33;
      let v515 = v514 & 65535u;
      let v516 = v515 * 288u;
      let v517 = v32 + v513;
      let v518 = v516 + v517;
      let v519 = tables_1[v518];
      entry_33 = v519;
      let v520 = entry_33;
      let v521 = v520 & 0x6c00000u;
      let v522 = v521 != 0u;
      if v522 {
        let v523 = entry_33;
        let v524 = v523 & 0x400000u;
        let v525 = v524 != 0u;
        if v525 {
          let v526 = read_38;
          let v527 = sp_34;
          let v528 = min(v526, v527);
          read_38 = v528;
          let v529 = sp_34;
          let v530 = v529 << 3u;
          let v531 = near_35;
          let v532 = v531 >> (v530 & 31u);
          let v533 = v532 & 255u;
          let v534 = entry_33;
          let v535 = v534 & 65535u;
          let v536 = v535 * 288u;
          let v537 = v32 + v533;
          let v538 = v536 + v537;
          let v539 = tables_1[v538];
          entry_33 = v539;
        }
        let v540 = entry_33;
        let v541 = v540 & 0x800000u;
        let v542 = v541 != 0u;
        if v542 {
          var ahead_543 = v510;
          var depth_544 = 0u;
          loop {
            let v545 = steps_36;
            let v546 = v545 + 1u;
            steps_36 = v546;
            var symbol_547 = v513;
            let v548 = entry_33;
            let v549 = v548 >> 16u;
            let v550 = v549 & 63u;
            let v551 = entry_33;
            let v552 = v551 & 0x1000000u;
            let v553 = v552 != 0u;
            if v553 {
              let v554 = entry_33;
              let v555 = v554 & 0x2000000u;
              let v556 = v555 != 0u;
              if v556 {
                let v557 = changed_37;
                let v558 = sp_34;
                let v559 = min(v557, v558);
                changed_37 = v559;
                let v560 = sp_34;
                let v561 = v560 - 1u;
                sp_34 = v561;
                let v562 = sp_34;
                let v563 = v562 & 63u;
                let v564 = v563 >> 2u;
                let v565 = stack_31[v564];
                near_35 = v565;
              }
              let v566 = entry_33;
              let v567 = v566 & 0x4000000u;
              let v568 = v567 != 0u;
              if v568 {
                let v569 = entry_33;
                let v570 = v569 & 0x8000000u;
                let v571 = v570 != 0u;
                let v572 = u32(v571);
                let v573 = sp_34;
                let v574 = v573 + v572;
                sp_34 = v574;
                let v575 = changed_37;
                let v576 = sp_34;
                let v577 = min(v575, v576);
                changed_37 = v577;
                let v578 = highest_39;
                let v579 = sp_34;
                let v580 = max(v578, v579);
                highest_39 = v580;
                let v581 = sp_34;
                let v582 = v581 << 3u;
                let v583 = 255u << (v582 & 31u);
                let v584 = ~v583;
                let v585 = near_35;
                let v586 = v585 & v584;
                let v587 = entry_33;
                let v588 = v587 >> 16u;
                let v589 = v588 & 63u;
                let v590 = v589 << (v582 & 31u);
                let v591 = v586 | v590;
                near_35 = v591;
                let v592 = sp_34;
                let v593 = v592 & 63u;
                let v594 = v593 >> 2u;
                let v595 = near_35;
                stack_31[v594] = v595;
              }
              ahead_543 = v510;
              depth_544 = 0u;
            } else {
              let v596 = v550 == 5u;
              if v596 {
                let v597 = ahead_543;
                let v598 = v597 + 1u;
                ahead_543 = v598;
                symbol_547 = 256u;
                let v599 = ahead_543;
                let v600 = v599 < v27;
                let v601 = ahead_543;
                let v602 = v601 - v510;
                let v603 = v602 < 1024u;
                let v604 = v600 & v603;
                if v604 {
                  let v605 = ahead_543;
                  let v606 = v605 >> 2u;
                  let v607 = text_0[v606 >> 2u][v606 & 3u];
                  let v608 = v605 << 3u;
                  let v609 = v607 >> (v608 & 31u);
                  let v610 = v609 & 255u;
                  symbol_547 = v610;
                }
              } else {
                let v611 = depth_544;
                let v612 = v611 + 1u;
                depth_544 = v612;
                let v613 = v550 != 7u;
                let v614 = depth_544;
                let v615 = sp_34;
                let v616 = v615 < v614;
                let v617 = v613 | v616;
                let v618 = steps_36;
                let v619 = select(v618, 3968u, v617);
                steps_36 = v619;
                let v620 = sp_34;
                let v621 = depth_544;
                let v622 = v620 - v621;
                let v623 = read_38;
                let v624 = min(v623, v622);
                read_38 = v624;
                let v625 = sp_34;
                let v626 = depth_544;
                let v627 = v625 - v626;
                let v628 = v627 & 63u;
                let v629 = v628 >> 2u;
                let v630 = stack_31[v629];
                let v631 = v628 << 3u;
                let v632 = v630 >> (v631 & 31u);
                let v633 = v632 & 255u;
                symbol_547 = v633;
              }
            }
            let v634 = steps_36;
            let v635 = 3967u < v634;
            if v635 {
              entry_33 = 0u;
              break;
            }
            let v636 = entry_33;
            let v637 = v636 & 65535u;
            let v638 = v637 * 288u;
            let v639 = symbol_547;
            let v640 = v32 + v639;
            let v641 = v638 + v640;
            let v642 = tables_1[v641];
            entry_33 = v642;
            let v643 = entry_33;
            let v644 = v643 & 0x400000u;
            let v645 = v644 != 0u;
            if v645 {
              let v646 = read_38;
              let v647 = sp_34;
              let v648 = min(v646, v647);
              read_38 = v648;
              let v649 = sp_34;
              let v650 = v649 << 3u;
              let v651 = near_35;
              let v652 = v651 >> (v650 & 31u);
              let v653 = v652 & 255u;
              let v654 = entry_33;
              let v655 = v654 & 65535u;
              let v656 = v655 * 288u;
              let v657 = v32 + v653;
              let v658 = v656 + v657;
              let v659 = tables_1[v658];
              entry_33 = v659;
            }
            let v660 = entry_33;
            let v661 = v660 & 0x800000u;
            let v662 = v661 != 0u;
            let v663 = !v662;
            if v663 {
              break;
            }
          }
        }
        let v664 = entry_33;
        let v665 = v664 & 0x2000000u;
        let v666 = v665 != 0u;
        if v666 {
          let v667 = changed_37;
          let v668 = sp_34;
          let v669 = min(v667, v668);
          changed_37 = v669;
          let v670 = sp_34;
          let v671 = v670 - 1u;
          sp_34 = v671;
          let v672 = sp_34;
          let v673 = v672 & 63u;
          let v674 = v673 >> 2u;
          let v675 = stack_31[v674];
          near_35 = v675;
        }
        let v676 = entry_33;
        let v677 = v676 & 0x4000000u;
        let v678 = v677 != 0u;
        if v678 {
          let v679 = entry_33;
          let v680 = v679 & 0x8000000u;
          let v681 = v680 != 0u;
          let v682 = u32(v681);
          let v683 = sp_34;
          let v684 = v683 + v682;
          sp_34 = v684;
          let v685 = changed_37;
          let v686 = sp_34;
          let v687 = min(v685, v686);
          changed_37 = v687;
          let v688 = highest_39;
          let v689 = sp_34;
          let v690 = max(v688, v689);
          highest_39 = v690;
          let v691 = sp_34;
          let v692 = v691 << 3u;
          let v693 = 255u << (v692 & 31u);
          let v694 = ~v693;
          let v695 = near_35;
          let v696 = v695 & v694;
          let v697 = entry_33;
          let v698 = v697 >> 16u;
          let v699 = v698 & 63u;
          let v700 = v699 << (v692 & 31u);
          let v701 = v696 | v700;
          near_35 = v701;
          let v702 = sp_34;
          let v703 = v702 & 63u;
          let v704 = v703 >> 2u;
          let v705 = near_35;
          stack_31[v704] = v705;
        }
      }
      let v706 = classes_86;
      let v707 = v706 >> 4u;
      let v708 = entry_33;
      let v709 = v708 & 0xf0000000u;
      let v710 = v707 | v709;
      classes_86 = v710;
      let v711 = v89 + 3u;
      let v712 = word_69;
      let v713 = v712 >> 24u;
      let v714 = v713 & 255u;
      let v715 = entry_33;
      let v716 = v715 & 65535u;
      let v717 = v716 * 288u;
      let v718 = v32 + v714;
      let v719 = v717 + v718;
      let v720 = tables_1[v719];
      entry_33 = v720;
      let v721 = entry_33;
      let v722 = v721 & 0x6c00000u;
      let v723 = v722 != 0u;
      if v723 {
        let v724 = entry_33;
        let v725 = v724 & 0x400000u;
        let v726 = v725 != 0u;
        if v726 {
          let v727 = read_38;
          let v728 = sp_34;
          let v729 = min(v727, v728);
          read_38 = v729;
          let v730 = sp_34;
          let v731 = v730 << 3u;
          let v732 = near_35;
          let v733 = v732 >> (v731 & 31u);
          let v734 = v733 & 255u;
          let v735 = entry_33;
          let v736 = v735 & 65535u;
          let v737 = v736 * 288u;
          let v738 = v32 + v734;
          let v739 = v737 + v738;
          let v740 = tables_1[v739];
          entry_33 = v740;
        }
        let v741 = entry_33;
        let v742 = v741 & 0x800000u;
        let v743 = v742 != 0u;
        if v743 {
          var ahead_744 = v711;
          var depth_745 = 0u;
          loop {
            let v746 = steps_36;
            let v747 = v746 + 1u;
            steps_36 = v747;
            var symbol_748 = v714;
            let v749 = entry_33;
            let v750 = v749 >> 16u;
            let v751 = v750 & 63u;
            let v752 = entry_33;
            let v753 = v752 & 0x1000000u;
            let v754 = v753 != 0u;
            if v754 {
              let v755 = entry_33;
              let v756 = v755 & 0x2000000u;
              let v757 = v756 != 0u;
              if v757 {
                let v758 = changed_37;
                let v759 = sp_34;
                let v760 = min(v758, v759);
                changed_37 = v760;
                let v761 = sp_34;
                let v762 = v761 - 1u;
                sp_34 = v762;
                let v763 = sp_34;
                let v764 = v763 & 63u;
                let v765 = v764 >> 2u;
                let v766 = stack_31[v765];
                near_35 = v766;
              }
              let v767 = entry_33;
              let v768 = v767 & 0x4000000u;
              let v769 = v768 != 0u;
              if v769 {
                let v770 = entry_33;
                let v771 = v770 & 0x8000000u;
                let v772 = v771 != 0u;
                let v773 = u32(v772);
                let v774 = sp_34;
                let v775 = v774 + v773;
                sp_34 = v775;
                let v776 = changed_37;
                let v777 = sp_34;
                let v778 = min(v776, v777);
                changed_37 = v778;
                let v779 = highest_39;
                let v780 = sp_34;
                let v781 = max(v779, v780);
                highest_39 = v781;
                let v782 = sp_34;
                let v783 = v782 << 3u;
                let v784 = 255u << (v783 & 31u);
                let v785 = ~v784;
                let v786 = near_35;
                let v787 = v786 & v785;
                let v788 = entry_33;
                let v789 = v788 >> 16u;
                let v790 = v789 & 63u;
                let v791 = v790 << (v783 & 31u);
                let v792 = v787 | v791;
                near_35 = v792;
                let v793 = sp_34;
                let v794 = v793 & 63u;
                let v795 = v794 >> 2u;
                let v796 = near_35;
                stack_31[v795] = v796;
              }
              ahead_744 = v711;
              depth_745 = 0u;
            } else {
              let v797 = v751 == 5u;
              if v797 {
                let v798 = ahead_744;
                let v799 = v798 + 1u;
                ahead_744 = v799;
                symbol_748 = 256u;
                let v800 = ahead_744;
                let v801 = v800 < v27;
                let v802 = ahead_744;
                let v803 = v802 - v711;
                let v804 = v803 < 1024u;
                let v805 = v801 & v804;
                if v805 {
                  let v806 = ahead_744;
                  let v807 = v806 >> 2u;
                  let v808 = text_0[v807 >> 2u][v807 & 3u];
                  let v809 = v806 << 3u;
                  let v810 = v808 >> (v809 & 31u);
                  let v811 = v810 & 255u;
                  symbol_748 = v811;
                }
              } else {
                let v812 = depth_745;
                let v813 = v812 + 1u;
                depth_745 = v813;
                let v814 = v751 != 7u;
                let v815 = depth_745;
                let v816 = sp_34;
                let v817 = v816 < v815;
                let v818 = v814 | v817;
                let v819 = steps_36;
                let v820 = select(v819, 3968u, v818);
                steps_36 = v820;
                let v821 = sp_34;
                let v822 = depth_745;
                let v823 = v821 - v822;
                let v824 = read_38;
                let v825 = min(v824, v823);
                read_38 = v825;
                let v826 = sp_34;
                let v827 = depth_745;
                let v828 = v826 - v827;
                let v829 = v828 & 63u;
                let v830 = v829 >> 2u;
                let v831 = stack_31[v830];
                let v832 = v829 << 3u;
                let v833 = v831 >> (v832 & 31u);
                let v834 = v833 & 255u;
                symbol_748 = v834;
              }
            }
            let v835 = steps_36;
            let v836 = 3967u < v835;
            if v836 {
              entry_33 = 0u;
              break;
            }
            let v837 = entry_33;
            let v838 = v837 & 65535u;
            let v839 = v838 * 288u;
            let v840 = symbol_748;
            let v841 = v32 + v840;
            let v842 = v839 + v841;
            let v843 = tables_1[v842];
            entry_33 = v843;
            let v844 = entry_33;
            let v845 = v844 & 0x400000u;
            let v846 = v845 != 0u;
            if v846 {
              let v847 = read_38;
              let v848 = sp_34;
              let v849 = min(v847, v848);
              read_38 = v849;
              let v850 = sp_34;
              let v851 = v850 << 3u;
              let v852 = near_35;
              let v853 = v852 >> (v851 & 31u);
              let v854 = v853 & 255u;
              let v855 = entry_33;
              let v856 = v855 & 65535u;
              let v857 = v856 * 288u;
              let v858 = v32 + v854;
              let v859 = v857 + v858;
              let v860 = tables_1[v859];
              entry_33 = v860;
            }
            let v861 = entry_33;
            let v862 = v861 & 0x800000u;
            let v863 = v862 != 0u;
            let v864 = !v863;
            if v864 {
              break;
            }
          }
        }
        let v865 = entry_33;
        let v866 = v865 & 0x2000000u;
        let v867 = v866 != 0u;
        if v867 {
          let v868 = changed_37;
          let v869 = sp_34;
          let v870 = min(v868, v869);
          changed_37 = v870;
          let v871 = sp_34;
          let v872 = v871 - 1u;
          sp_34 = v872;
          let v873 = sp_34;
          let v874 = v873 & 63u;
          let v875 = v874 >> 2u;
          let v876 = stack_31[v875];
          near_35 = v876;
        }
        let v877 = entry_33;
        let v878 = v877 & 0x4000000u;
        let v879 = v878 != 0u;
        if v879 {
          let v880 = entry_33;
          let v881 = v880 & 0x8000000u;
          let v882 = v881 != 0u;
          let v883 = u32(v882);
          let v884 = sp_34;
          let v885 = v884 + v883;
          sp_34 = v885;
          let v886 = changed_37;
          let v887 = sp_34;
          let v888 = min(v886, v887);
          changed_37 = v888;
          let v889 = highest_39;
          let v890 = sp_34;
          let v891 = max(v889, v890);
          highest_39 = v891;
          let v892 = sp_34;
          let v893 = v892 << 3u;
          let v894 = 255u << (v893 & 31u);
          let v895 = ~v894;
          let v896 = near_35;
          let v897 = v896 & v895;
          let v898 = entry_33;
          let v899 = v898 >> 16u;
          let v900 = v899 & 63u;
          let v901 = v900 << (v893 & 31u);
          let v902 = v897 | v901;
          near_35 = v902;
          let v903 = sp_34;
          let v904 = v903 & 63u;
          let v905 = v904 >> 2u;
          let v906 = near_35;
          stack_31[v905] = v906;
        }
      }
      let v907 = classes_86;
      let v908 = v907 >> 4u;
      let v909 = entry_33;
      let v910 = v909 & 0xf0000000u;
      let v911 = v908 | v910;
      classes_86 = v911;
      let v912 = word_70;
      word_69 = v912;
      let v913 = word_71;
      word_70 = v913;
      let v914 = word_72;
      word_71 = v914;
      let v915 = word_82;
      word_72 = v915;
      let v916 = word_83;
      word_82 = v916;
      let v917 = word_84;
      word_83 = v917;
      word_84 = v81;
    }
    let v918 = v58 / 32u;
    let v919 = classes_73;
    let v920 = classes_74;
    let v921 = classes_85;
    let v922 = classes_86;
    classes_4[v918] = vec4<u32>(v919, v920, v921, v922);
  }
  let v923 = sp_34;
  let v924 = v923 + 1u;
  let v925 = changed_37;
  let v926 = v924 - v925;
  let v927 = changed_37;
  let v928 = 32u - v927;
  let v929 = v926 << 8u;
  let v930 = v928 | v929;
  let v931 = read_38;
  let v932 = 32u - v931;
  let v933 = v932 << 16u;
  let v934 = v930 | v933;
  let v935 = steps_36;
  let v936 = 3967u < v935;
  let v937 = highest_39;
  let v938 = 64u <= v937;
  let v939 = v936 | v938;
  let v940 = changed_37;
  let v941 = v940 == 0u;
  let v942 = v939 | v941;
  let v943 = 24u < v926;
  let v944 = v942 | v943;
  let v945 = entry_33;
  let v946 = v945 & 65535u;
  let v947 = v30 << 16u;
  let v948 = v946 | v947;
  let v949 = select(v934, 0x1000000u, v944);
  let v950 = changed_37;
  let v951 = v950 >> 2u;
  let v952 = changed_37;
  let v953 = v952 << 3u;
  let v954 = stack_31[v951];
  let v955 = v951 + 1u;
  let v956 = stack_31[v955];
  let v957 = v954 >> (v953 & 31u);
  let v958 = v956 << 1u;
  let v959 = v953 ^ 31u;
  let v960 = v958 << (v959 & 31u);
  let v961 = v957 | v960;
  let v962 = v951 + 2u;
  let v963 = stack_31[v962];
  let v964 = v956 >> (v953 & 31u);
  let v965 = v963 << 1u;
  let v966 = v953 ^ 31u;
  let v967 = v965 << (v966 & 31u);
  let v968 = v964 | v967;
  let v969 = v951 + 3u;
  let v970 = stack_31[v969];
  let v971 = v963 >> (v953 & 31u);
  let v972 = v970 << 1u;
  let v973 = v953 ^ 31u;
  let v974 = v972 << (v973 & 31u);
  let v975 = v971 | v974;
  let v976 = v951 + 4u;
  let v977 = stack_31[v976];
  let v978 = v970 >> (v953 & 31u);
  let v979 = v977 << 1u;
  let v980 = v953 ^ 31u;
  let v981 = v979 << (v980 & 31u);
  let v982 = v978 | v981;
  let v983 = v951 + 5u;
  let v984 = stack_31[v983];
  let v985 = v977 >> (v953 & 31u);
  let v986 = v984 << 1u;
  let v987 = v953 ^ 31u;
  let v988 = v986 << (v987 & 31u);
  let v989 = v985 | v988;
  let v990 = v951 + 6u;
  let v991 = stack_31[v990];
  let v992 = v984 >> (v953 & 31u);
  let v993 = v991 << 1u;
  let v994 = v953 ^ 31u;
  let v995 = v993 << (v994 & 31u);
  let v996 = v992 | v995;
  let v997 = v19 * 2u;
  summaries_3[v997] = vec4<u32>(v948, v949, v961, v968);
  let v998 = v19 * 2u;
  let v999 = v998 + 1u;
  summaries_3[v999] = vec4<u32>(v975, v982, v989, v996);
}
