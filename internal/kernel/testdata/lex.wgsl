// lex
@group(0) @binding(0) var<storage, read> text_0: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read> tables_1: array<u32>;
@group(0) @binding(2) var<storage, read> tasks_2: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> summaries_3: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> classes_4: array<u32>;
struct Dispatch { first_group: u32, groups: u32, text_0_len: u32, tables_1_len: u32, tasks_2_len: u32, summaries_3_len: u32, classes_4_len: u32, count_5: u32, stride_6: u32 }
@group(0) @binding(5) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v7 = group_id * 64u;
  let v8 = v7 + local_id;
  let v9 = v8 / dispatch.stride_6;
  let v10 = dispatch.count_5 <= v9;
  let v11 = group_id * 64u;
  let v12 = v11 + local_id;
  let v13 = v12 % dispatch.stride_6;
  let v14 = v13 != 0u;
  let v15 = v10 | v14;
  if v15 {
    return;
  }
  let v16 = v9 * 3u;
  let v17 = tasks_2[v16];
  let v18 = v17.x;
  let v19 = v17.y;
  let v20 = v17.z;
  let v21 = v17.w;
  let v22 = v21 >> 16u;
  var stack_23 = array<u32, 16>();
  let v24 = v20 + 257u;
  let v25 = tables_1[v24];
  let v26 = v20 + v25;
  let v27 = v20 + 258u;
  let v28 = tables_1[v27];
  let v29 = v20 + 259u;
  let v30 = tables_1[v29];
  var state_31 = v22;
  var sp_32 = 31u;
  var top_33 = 0u;
  var steps_34 = 0u;
  var gave_up_35 = false;
  var changed_36 = 32u;
  var read_37 = 32u;
  let v38 = v9 * 3u;
  let v39 = v38 + 1u;
  let v40 = tasks_2[v39];
  let v41 = v40.x;
  let v42 = v40.y;
  let v43 = v40.z;
  let v44 = v40.w;
  stack_23[0u] = v41;
  stack_23[1u] = v42;
  stack_23[2u] = v43;
  stack_23[3u] = v44;
  let v45 = v9 * 3u;
  let v46 = v45 + 2u;
  let v47 = tasks_2[v46];
  let v48 = v47.x;
  let v49 = v47.y;
  let v50 = v47.z;
  let v51 = v47.w;
  stack_23[4u] = v48;
  stack_23[5u] = v49;
  stack_23[6u] = v50;
  stack_23[7u] = v51;
  let v52 = sp_32;
  let v53 = v52 >> 2u;
  let v54 = stack_23[v53];
  let v55 = v52 << 3u;
  let v56 = v54 >> (v55 & 31u);
  let v57 = v56 & 255u;
  top_33 = v57;
  let v58 = v21 & 65535u;
  let v59 = v18 + v58;
  var classes_60 = 0u;
  var i_61 = v18;
  loop {
    let v62 = i_61;
    let v63 = v59 <= v62;
    if v63 {
      break;
    }
    let v64 = v62 + 16u;
    i_61 = v64;
    let v65 = gave_up_35;
    if v65 {
      break;
    }
    let v66 = v62 >> 4u;
    let v67 = text_0[v66];
    let v68 = v67.x;
    let v69 = v67.y;
    let v70 = v67.z;
    let v71 = v67.w;
    var i_72 = 0u;
    loop {
      let v73 = i_72;
      let v74 = 4u <= v73;
      if v74 {
        break;
      }
      let v75 = v73 + 1u;
      i_72 = v75;
      let v76 = v73 < 2u;
      let v77 = v73 == 0u;
      let v78 = select(v69, v68, v77);
      let v79 = v73 == 2u;
      let v80 = select(v71, v70, v79);
      let v81 = select(v80, v78, v76);
      let v82 = v73 << 2u;
      let v83 = v62 + v82;
      let v84 = v81 & 255u;
      let v85 = v20 + v84;
      let v86 = tables_1[v85];
      let v87 = v20 + v86;
      let v88 = v81 >> 8u;
      let v89 = v88 & 255u;
      let v90 = v20 + v89;
      let v91 = tables_1[v90];
      let v92 = v20 + v91;
      let v93 = v81 >> 16u;
      let v94 = v93 & 255u;
      let v95 = v20 + v94;
      let v96 = tables_1[v95];
      let v97 = v20 + v96;
      let v98 = v81 >> 24u;
      let v99 = v98 & 255u;
      let v100 = v20 + v99;
      let v101 = tables_1[v100];
      let v102 = v20 + v101;
      var entry_103 = 0u;
      let v104 = v83 < v59;
      if v104 {
        let v105 = state_31;
        let v106 = v105 * v30;
        let v107 = v106 + v87;
        let v108 = tables_1[v107];
        entry_103 = v108;
        let v109 = entry_103;
        let v110 = 0x100000u <= v109;
        if v110 {
          var ahead_111 = v83;
          var depth_112 = 0u;
          loop {
            let v113 = steps_34;
            let v114 = v113 + 1u;
            steps_34 = v114;
            let v115 = steps_34;
            let v116 = 3967u < v115;
            if v116 {
              gave_up_35 = true;
              entry_103 = 0u;
              break;
            }
            let v117 = entry_103;
            let v118 = v117 >> 20u;
            let v119 = v118 & 15u;
            let v120 = v119 == 6u;
            if v120 {
              let v121 = read_37;
              let v122 = sp_32;
              let v123 = min(v121, v122);
              read_37 = v123;
              let v124 = entry_103;
              let v125 = v124 & 65535u;
              let v126 = v125 * v28;
              let v127 = v26 + v126;
              let v128 = top_33;
              let v129 = v127 + v128;
              let v130 = tables_1[v129];
              entry_103 = v130;
            }
            let v131 = entry_103;
            let v132 = v131 >> 20u;
            let v133 = v132 & 15u;
            let v134 = 4u <= v133;
            if v134 {
              let v135 = v133 == 5u;
              if v135 {
                let v136 = ahead_111;
                let v137 = v136 + 1u;
                ahead_111 = v137;
                var b_138 = 256u;
                let v139 = ahead_111;
                let v140 = v139 < v19;
                let v141 = ahead_111;
                let v142 = v141 - v83;
                let v143 = v142 < 1024u;
                let v144 = v140 & v143;
                if v144 {
                  let v145 = ahead_111;
                  let v146 = v145 >> 2u;
                  let v147 = text_0[v146 >> 2u][v146 & 3u];
                  let v148 = v145 << 3u;
                  let v149 = v147 >> (v148 & 31u);
                  let v150 = v149 & 255u;
                  b_138 = v150;
                }
                let v151 = b_138;
                let v152 = v20 + v151;
                let v153 = tables_1[v152];
                let v154 = v20 + v153;
                let v155 = entry_103;
                let v156 = v155 & 65535u;
                let v157 = v156 * v30;
                let v158 = v157 + v154;
                let v159 = tables_1[v158];
                entry_103 = v159;
              } else {
                let v160 = depth_112;
                let v161 = v160 + 1u;
                depth_112 = v161;
                let v162 = v133 == 7u;
                let v163 = !v162;
                let v164 = depth_112;
                let v165 = sp_32;
                let v166 = v165 < v164;
                let v167 = v163 | v166;
                if v167 {
                  gave_up_35 = true;
                  entry_103 = 0u;
                  break;
                }
                let v168 = sp_32;
                let v169 = depth_112;
                let v170 = v168 - v169;
                let v171 = read_37;
                let v172 = min(v171, v170);
                read_37 = v172;
                let v173 = sp_32;
                let v174 = depth_112;
                let v175 = v173 - v174;
                let v176 = v175 >> 2u;
                let v177 = stack_23[v176];
                let v178 = v175 << 3u;
                let v179 = v177 >> (v178 & 31u);
                let v180 = v179 & 255u;
                let v181 = entry_103;
                let v182 = v181 & 65535u;
                let v183 = v182 * v28;
                let v184 = v26 + v183;
                let v185 = v184 + v180;
                let v186 = tables_1[v185];
                entry_103 = v186;
              }
              continue;
            }
            let v187 = v133 != 0u;
            if v187 {
              let v188 = v133 == 1u;
              let v189 = v133 == 2u;
              let v190 = u32(v188);
              let v191 = sp_32;
              let v192 = v191 + v190;
              let v193 = changed_36;
              let v194 = min(v193, v192);
              changed_36 = v194;
              let v195 = u32(v188);
              let v196 = sp_32;
              let v197 = v196 + v195;
              let v198 = u32(v189);
              let v199 = v197 - v198;
              let v200 = 64u <= v199;
              if v200 {
                gave_up_35 = true;
                entry_103 = 0u;
                break;
              }
              sp_32 = v199;
              let v201 = v199 >> 2u;
              let v202 = stack_23[v201];
              let v203 = v199 << 3u;
              let v204 = v202 >> (v203 & 31u);
              let v205 = v204 & 255u;
              let v206 = entry_103;
              let v207 = v206 >> 24u;
              let v208 = v207 & 63u;
              let v209 = select(v208, v205, v189);
              top_33 = v209;
              let v210 = v199 >> 2u;
              let v211 = 255u << (v203 & 31u);
              let v212 = ~v211;
              let v213 = v202 & v212;
              let v214 = top_33;
              let v215 = v214 << (v203 & 31u);
              let v216 = v213 | v215;
              stack_23[v210] = v216;
            }
            let v217 = entry_103;
            let v218 = v217 & 0x80000000u;
            let v219 = v218 != 0u;
            let v220 = !v219;
            if v220 {
              break;
            }
            ahead_111 = v83;
            depth_112 = 0u;
            let v221 = entry_103;
            let v222 = v221 & 65535u;
            let v223 = v222 * v30;
            let v224 = v223 + v87;
            let v225 = tables_1[v224];
            entry_103 = v225;
          }
        }
        let v226 = entry_103;
        let v227 = v226 & 65535u;
        state_31 = v227;
      }
      let v228 = classes_60;
      let v229 = v228 >> 4u;
      let v230 = entry_103;
      let v231 = v230 >> 16u;
      let v232 = v231 << 28u;
      let v233 = v229 | v232;
      classes_60 = v233;
      var entry_234 = 0u;
      let v235 = v83 + 1u;
      let v236 = v235 < v59;
      if v236 {
        let v237 = state_31;
        let v238 = v237 * v30;
        let v239 = v238 + v92;
        let v240 = tables_1[v239];
        entry_234 = v240;
        let v241 = entry_234;
        let v242 = 0x100000u <= v241;
        if v242 {
          let v243 = v83 + 1u;
          var ahead_244 = v243;
          var depth_245 = 0u;
          loop {
            let v246 = steps_34;
            let v247 = v246 + 1u;
            steps_34 = v247;
            let v248 = steps_34;
            let v249 = 3967u < v248;
            if v249 {
              gave_up_35 = true;
              entry_234 = 0u;
              break;
            }
            let v250 = entry_234;
            let v251 = v250 >> 20u;
            let v252 = v251 & 15u;
            let v253 = v252 == 6u;
            if v253 {
              let v254 = read_37;
              let v255 = sp_32;
              let v256 = min(v254, v255);
              read_37 = v256;
              let v257 = entry_234;
              let v258 = v257 & 65535u;
              let v259 = v258 * v28;
              let v260 = v26 + v259;
              let v261 = top_33;
              let v262 = v260 + v261;
              let v263 = tables_1[v262];
              entry_234 = v263;
            }
            let v264 = entry_234;
            let v265 = v264 >> 20u;
            let v266 = v265 & 15u;
            let v267 = 4u <= v266;
            if v267 {
              let v268 = v266 == 5u;
              if v268 {
                let v269 = ahead_244;
                let v270 = v269 + 1u;
                ahead_244 = v270;
                var b_271 = 256u;
                let v272 = ahead_244;
                let v273 = v272 < v19;
                let v274 = ahead_244;
                let v275 = v274 - v243;
                let v276 = v275 < 1024u;
                let v277 = v273 & v276;
                if v277 {
                  let v278 = ahead_244;
                  let v279 = v278 >> 2u;
                  let v280 = text_0[v279 >> 2u][v279 & 3u];
                  let v281 = v278 << 3u;
                  let v282 = v280 >> (v281 & 31u);
                  let v283 = v282 & 255u;
                  b_271 = v283;
                }
                let v284 = b_271;
                let v285 = v20 + v284;
                let v286 = tables_1[v285];
                let v287 = v20 + v286;
                let v288 = entry_234;
                let v289 = v288 & 65535u;
                let v290 = v289 * v30;
                let v291 = v290 + v287;
                let v292 = tables_1[v291];
                entry_234 = v292;
              } else {
                let v293 = depth_245;
                let v294 = v293 + 1u;
                depth_245 = v294;
                let v295 = v266 == 7u;
                let v296 = !v295;
                let v297 = depth_245;
                let v298 = sp_32;
                let v299 = v298 < v297;
                let v300 = v296 | v299;
                if v300 {
                  gave_up_35 = true;
                  entry_234 = 0u;
                  break;
                }
                let v301 = sp_32;
                let v302 = depth_245;
                let v303 = v301 - v302;
                let v304 = read_37;
                let v305 = min(v304, v303);
                read_37 = v305;
                let v306 = sp_32;
                let v307 = depth_245;
                let v308 = v306 - v307;
                let v309 = v308 >> 2u;
                let v310 = stack_23[v309];
                let v311 = v308 << 3u;
                let v312 = v310 >> (v311 & 31u);
                let v313 = v312 & 255u;
                let v314 = entry_234;
                let v315 = v314 & 65535u;
                let v316 = v315 * v28;
                let v317 = v26 + v316;
                let v318 = v317 + v313;
                let v319 = tables_1[v318];
                entry_234 = v319;
              }
              continue;
            }
            let v320 = v266 != 0u;
            if v320 {
              let v321 = v266 == 1u;
              let v322 = v266 == 2u;
              let v323 = u32(v321);
              let v324 = sp_32;
              let v325 = v324 + v323;
              let v326 = changed_36;
              let v327 = min(v326, v325);
              changed_36 = v327;
              let v328 = u32(v321);
              let v329 = sp_32;
              let v330 = v329 + v328;
              let v331 = u32(v322);
              let v332 = v330 - v331;
              let v333 = 64u <= v332;
              if v333 {
                gave_up_35 = true;
                entry_234 = 0u;
                break;
              }
              sp_32 = v332;
              let v334 = v332 >> 2u;
              let v335 = stack_23[v334];
              let v336 = v332 << 3u;
              let v337 = v335 >> (v336 & 31u);
              let v338 = v337 & 255u;
              let v339 = entry_234;
              let v340 = v339 >> 24u;
              let v341 = v340 & 63u;
              let v342 = select(v341, v338, v322);
              top_33 = v342;
              let v343 = v332 >> 2u;
              let v344 = 255u << (v336 & 31u);
              let v345 = ~v344;
              let v346 = v335 & v345;
              let v347 = top_33;
              let v348 = v347 << (v336 & 31u);
              let v349 = v346 | v348;
              stack_23[v343] = v349;
            }
            let v350 = entry_234;
            let v351 = v350 & 0x80000000u;
            let v352 = v351 != 0u;
            let v353 = !v352;
            if v353 {
              break;
            }
            ahead_244 = v243;
            depth_245 = 0u;
            let v354 = entry_234;
            let v355 = v354 & 65535u;
            let v356 = v355 * v30;
            let v357 = v356 + v92;
            let v358 = tables_1[v357];
            entry_234 = v358;
          }
        }
        let v359 = entry_234;
        let v360 = v359 & 65535u;
        state_31 = v360;
      }
      let v361 = classes_60;
      let v362 = v361 >> 4u;
      let v363 = entry_234;
      let v364 = v363 >> 16u;
      let v365 = v364 << 28u;
      let v366 = v362 | v365;
      classes_60 = v366;
      var entry_367 = 0u;
      let v368 = v83 + 2u;
      let v369 = v368 < v59;
      if v369 {
        let v370 = state_31;
        let v371 = v370 * v30;
        let v372 = v371 + v97;
        let v373 = tables_1[v372];
        entry_367 = v373;
        let v374 = entry_367;
        let v375 = 0x100000u <= v374;
        if v375 {
          let v376 = v83 + 2u;
          var ahead_377 = v376;
          var depth_378 = 0u;
          loop {
            let v379 = steps_34;
            let v380 = v379 + 1u;
            steps_34 = v380;
            let v381 = steps_34;
            let v382 = 3967u < v381;
            if v382 {
              gave_up_35 = true;
              entry_367 = 0u;
              break;
            }
            let v383 = entry_367;
            let v384 = v383 >> 20u;
            let v385 = v384 & 15u;
            let v386 = v385 == 6u;
            if v386 {
              let v387 = read_37;
              let v388 = sp_32;
              let v389 = min(v387, v388);
              read_37 = v389;
              let v390 = entry_367;
              let v391 = v390 & 65535u;
              let v392 = v391 * v28;
              let v393 = v26 + v392;
              let v394 = top_33;
              let v395 = v393 + v394;
              let v396 = tables_1[v395];
              entry_367 = v396;
            }
            let v397 = entry_367;
            let v398 = v397 >> 20u;
            let v399 = v398 & 15u;
            let v400 = 4u <= v399;
            if v400 {
              let v401 = v399 == 5u;
              if v401 {
                let v402 = ahead_377;
                let v403 = v402 + 1u;
                ahead_377 = v403;
                var b_404 = 256u;
                let v405 = ahead_377;
                let v406 = v405 < v19;
                let v407 = ahead_377;
                let v408 = v407 - v376;
                let v409 = v408 < 1024u;
                let v410 = v406 & v409;
                if v410 {
                  let v411 = ahead_377;
                  let v412 = v411 >> 2u;
                  let v413 = text_0[v412 >> 2u][v412 & 3u];
                  let v414 = v411 << 3u;
                  let v415 = v413 >> (v414 & 31u);
                  let v416 = v415 & 255u;
                  b_404 = v416;
                }
                let v417 = b_404;
                let v418 = v20 + v417;
                let v419 = tables_1[v418];
                let v420 = v20 + v419;
                let v421 = entry_367;
                let v422 = v421 & 65535u;
                let v423 = v422 * v30;
                let v424 = v423 + v420;
                let v425 = tables_1[v424];
                entry_367 = v425;
              } else {
                let v426 = depth_378;
                let v427 = v426 + 1u;
                depth_378 = v427;
                let v428 = v399 == 7u;
                let v429 = !v428;
                let v430 = depth_378;
                let v431 = sp_32;
                let v432 = v431 < v430;
                let v433 = v429 | v432;
                if v433 {
                  gave_up_35 = true;
                  entry_367 = 0u;
                  break;
                }
                let v434 = sp_32;
                let v435 = depth_378;
                let v436 = v434 - v435;
                let v437 = read_37;
                let v438 = min(v437, v436);
                read_37 = v438;
                let v439 = sp_32;
                let v440 = depth_378;
                let v441 = v439 - v440;
                let v442 = v441 >> 2u;
                let v443 = stack_23[v442];
                let v444 = v441 << 3u;
                let v445 = v443 >> (v444 & 31u);
                let v446 = v445 & 255u;
                let v447 = entry_367;
                let v448 = v447 & 65535u;
                let v449 = v448 * v28;
                let v450 = v26 + v449;
                let v451 = v450 + v446;
                let v452 = tables_1[v451];
                entry_367 = v452;
              }
              continue;
            }
            let v453 = v399 != 0u;
            if v453 {
              let v454 = v399 == 1u;
              let v455 = v399 == 2u;
              let v456 = u32(v454);
              let v457 = sp_32;
              let v458 = v457 + v456;
              let v459 = changed_36;
              let v460 = min(v459, v458);
              changed_36 = v460;
              let v461 = u32(v454);
              let v462 = sp_32;
              let v463 = v462 + v461;
              let v464 = u32(v455);
              let v465 = v463 - v464;
              let v466 = 64u <= v465;
              if v466 {
                gave_up_35 = true;
                entry_367 = 0u;
                break;
              }
              sp_32 = v465;
              let v467 = v465 >> 2u;
              let v468 = stack_23[v467];
              let v469 = v465 << 3u;
              let v470 = v468 >> (v469 & 31u);
              let v471 = v470 & 255u;
              let v472 = entry_367;
              let v473 = v472 >> 24u;
              let v474 = v473 & 63u;
              let v475 = select(v474, v471, v455);
              top_33 = v475;
              let v476 = v465 >> 2u;
              let v477 = 255u << (v469 & 31u);
              let v478 = ~v477;
              let v479 = v468 & v478;
              let v480 = top_33;
              let v481 = v480 << (v469 & 31u);
              let v482 = v479 | v481;
              stack_23[v476] = v482;
            }
            let v483 = entry_367;
            let v484 = v483 & 0x80000000u;
            let v485 = v484 != 0u;
            let v486 = !v485;
            if v486 {
              break;
            }
            ahead_377 = v376;
            depth_378 = 0u;
            let v487 = entry_367;
            let v488 = v487 & 65535u;
            let v489 = v488 * v30;
            let v490 = v489 + v97;
            let v491 = tables_1[v490];
            entry_367 = v491;
          }
        }
        let v492 = entry_367;
        let v493 = v492 & 65535u;
        state_31 = v493;
      }
      let v494 = classes_60;
      let v495 = v494 >> 4u;
      let v496 = entry_367;
      let v497 = v496 >> 16u;
      let v498 = v497 << 28u;
      let v499 = v495 | v498;
      classes_60 = v499;
      var entry_500 = 0u;
      let v501 = v83 + 3u;
      let v502 = v501 < v59;
      if v502 {
        let v503 = state_31;
        let v504 = v503 * v30;
        let v505 = v504 + v102;
        let v506 = tables_1[v505];
        entry_500 = v506;
        let v507 = entry_500;
        let v508 = 0x100000u <= v507;
        if v508 {
          let v509 = v83 + 3u;
          var ahead_510 = v509;
          var depth_511 = 0u;
          loop {
            let v512 = steps_34;
            let v513 = v512 + 1u;
            steps_34 = v513;
            let v514 = steps_34;
            let v515 = 3967u < v514;
            if v515 {
              gave_up_35 = true;
              entry_500 = 0u;
              break;
            }
            let v516 = entry_500;
            let v517 = v516 >> 20u;
            let v518 = v517 & 15u;
            let v519 = v518 == 6u;
            if v519 {
              let v520 = read_37;
              let v521 = sp_32;
              let v522 = min(v520, v521);
              read_37 = v522;
              let v523 = entry_500;
              let v524 = v523 & 65535u;
              let v525 = v524 * v28;
              let v526 = v26 + v525;
              let v527 = top_33;
              let v528 = v526 + v527;
              let v529 = tables_1[v528];
              entry_500 = v529;
            }
            let v530 = entry_500;
            let v531 = v530 >> 20u;
            let v532 = v531 & 15u;
            let v533 = 4u <= v532;
            if v533 {
              let v534 = v532 == 5u;
              if v534 {
                let v535 = ahead_510;
                let v536 = v535 + 1u;
                ahead_510 = v536;
                var b_537 = 256u;
                let v538 = ahead_510;
                let v539 = v538 < v19;
                let v540 = ahead_510;
                let v541 = v540 - v509;
                let v542 = v541 < 1024u;
                let v543 = v539 & v542;
                if v543 {
                  let v544 = ahead_510;
                  let v545 = v544 >> 2u;
                  let v546 = text_0[v545 >> 2u][v545 & 3u];
                  let v547 = v544 << 3u;
                  let v548 = v546 >> (v547 & 31u);
                  let v549 = v548 & 255u;
                  b_537 = v549;
                }
                let v550 = b_537;
                let v551 = v20 + v550;
                let v552 = tables_1[v551];
                let v553 = v20 + v552;
                let v554 = entry_500;
                let v555 = v554 & 65535u;
                let v556 = v555 * v30;
                let v557 = v556 + v553;
                let v558 = tables_1[v557];
                entry_500 = v558;
              } else {
                let v559 = depth_511;
                let v560 = v559 + 1u;
                depth_511 = v560;
                let v561 = v532 == 7u;
                let v562 = !v561;
                let v563 = depth_511;
                let v564 = sp_32;
                let v565 = v564 < v563;
                let v566 = v562 | v565;
                if v566 {
                  gave_up_35 = true;
                  entry_500 = 0u;
                  break;
                }
                let v567 = sp_32;
                let v568 = depth_511;
                let v569 = v567 - v568;
                let v570 = read_37;
                let v571 = min(v570, v569);
                read_37 = v571;
                let v572 = sp_32;
                let v573 = depth_511;
                let v574 = v572 - v573;
                let v575 = v574 >> 2u;
                let v576 = stack_23[v575];
                let v577 = v574 << 3u;
                let v578 = v576 >> (v577 & 31u);
                let v579 = v578 & 255u;
                let v580 = entry_500;
                let v581 = v580 & 65535u;
                let v582 = v581 * v28;
                let v583 = v26 + v582;
                let v584 = v583 + v579;
                let v585 = tables_1[v584];
                entry_500 = v585;
              }
              continue;
            }
            let v586 = v532 != 0u;
            if v586 {
              let v587 = v532 == 1u;
              let v588 = v532 == 2u;
              let v589 = u32(v587);
              let v590 = sp_32;
              let v591 = v590 + v589;
              let v592 = changed_36;
              let v593 = min(v592, v591);
              changed_36 = v593;
              let v594 = u32(v587);
              let v595 = sp_32;
              let v596 = v595 + v594;
              let v597 = u32(v588);
              let v598 = v596 - v597;
              let v599 = 64u <= v598;
              if v599 {
                gave_up_35 = true;
                entry_500 = 0u;
                break;
              }
              sp_32 = v598;
              let v600 = v598 >> 2u;
              let v601 = stack_23[v600];
              let v602 = v598 << 3u;
              let v603 = v601 >> (v602 & 31u);
              let v604 = v603 & 255u;
              let v605 = entry_500;
              let v606 = v605 >> 24u;
              let v607 = v606 & 63u;
              let v608 = select(v607, v604, v588);
              top_33 = v608;
              let v609 = v598 >> 2u;
              let v610 = 255u << (v602 & 31u);
              let v611 = ~v610;
              let v612 = v601 & v611;
              let v613 = top_33;
              let v614 = v613 << (v602 & 31u);
              let v615 = v612 | v614;
              stack_23[v609] = v615;
            }
            let v616 = entry_500;
            let v617 = v616 & 0x80000000u;
            let v618 = v617 != 0u;
            let v619 = !v618;
            if v619 {
              break;
            }
            ahead_510 = v509;
            depth_511 = 0u;
            let v620 = entry_500;
            let v621 = v620 & 65535u;
            let v622 = v621 * v30;
            let v623 = v622 + v102;
            let v624 = tables_1[v623];
            entry_500 = v624;
          }
        }
        let v625 = entry_500;
        let v626 = v625 & 65535u;
        state_31 = v626;
      }
      let v627 = classes_60;
      let v628 = v627 >> 4u;
      let v629 = entry_500;
      let v630 = v629 >> 16u;
      let v631 = v630 << 28u;
      let v632 = v628 | v631;
      classes_60 = v632;
      let v633 = v73 & 1u;
      let v634 = v633 != 0u;
      if v634 {
        let v635 = classes_60;
        let v636 = v83 >> 3u;
        classes_4[v636] = v635;
      }
    }
  }
  let v637 = sp_32;
  let v638 = v637 + 1u;
  let v639 = changed_36;
  let v640 = v638 - v639;
  let v641 = changed_36;
  let v642 = 32u - v641;
  let v643 = v640 << 8u;
  let v644 = v642 | v643;
  let v645 = read_37;
  let v646 = 32u - v645;
  let v647 = v646 << 16u;
  let v648 = v644 | v647;
  let v649 = v22 << 16u;
  let v650 = state_31;
  let v651 = v650 | v649;
  let v652 = 24u < v640;
  let v653 = gave_up_35;
  let v654 = v653 | v652;
  let v655 = select(v648, 0x1000000u, v654);
  let v656 = changed_36;
  let v657 = v656 >> 2u;
  let v658 = changed_36;
  let v659 = v658 & 3u;
  let v660 = v659 << 3u;
  var word_661 = 0u;
  let v662 = v657 < 16u;
  if v662 {
    let v663 = stack_23[v657];
    word_661 = v663;
  }
  let v664 = word_661;
  let v665 = v657 + 1u;
  var word_666 = 0u;
  let v667 = v665 < 16u;
  if v667 {
    let v668 = stack_23[v665];
    word_666 = v668;
  }
  let v669 = word_666;
  let v670 = v664 >> (v660 & 31u);
  let v671 = v669 << 1u;
  let v672 = v660 ^ 31u;
  let v673 = v671 << (v672 & 31u);
  let v674 = v670 | v673;
  let v675 = v657 + 2u;
  var word_676 = 0u;
  let v677 = v675 < 16u;
  if v677 {
    let v678 = stack_23[v675];
    word_676 = v678;
  }
  let v679 = word_676;
  let v680 = v669 >> (v660 & 31u);
  let v681 = v679 << 1u;
  let v682 = v660 ^ 31u;
  let v683 = v681 << (v682 & 31u);
  let v684 = v680 | v683;
  let v685 = v657 + 3u;
  var word_686 = 0u;
  let v687 = v685 < 16u;
  if v687 {
    let v688 = stack_23[v685];
    word_686 = v688;
  }
  let v689 = word_686;
  let v690 = v679 >> (v660 & 31u);
  let v691 = v689 << 1u;
  let v692 = v660 ^ 31u;
  let v693 = v691 << (v692 & 31u);
  let v694 = v690 | v693;
  let v695 = v657 + 4u;
  var word_696 = 0u;
  let v697 = v695 < 16u;
  if v697 {
    let v698 = stack_23[v695];
    word_696 = v698;
  }
  let v699 = word_696;
  let v700 = v689 >> (v660 & 31u);
  let v701 = v699 << 1u;
  let v702 = v660 ^ 31u;
  let v703 = v701 << (v702 & 31u);
  let v704 = v700 | v703;
  let v705 = v657 + 5u;
  var word_706 = 0u;
  let v707 = v705 < 16u;
  if v707 {
    let v708 = stack_23[v705];
    word_706 = v708;
  }
  let v709 = word_706;
  let v710 = v699 >> (v660 & 31u);
  let v711 = v709 << 1u;
  let v712 = v660 ^ 31u;
  let v713 = v711 << (v712 & 31u);
  let v714 = v710 | v713;
  let v715 = v657 + 6u;
  var word_716 = 0u;
  let v717 = v715 < 16u;
  if v717 {
    let v718 = stack_23[v715];
    word_716 = v718;
  }
  let v719 = word_716;
  let v720 = v709 >> (v660 & 31u);
  let v721 = v719 << 1u;
  let v722 = v660 ^ 31u;
  let v723 = v721 << (v722 & 31u);
  let v724 = v720 | v723;
  let v725 = v9 * 2u;
  summaries_3[v725] = vec4<u32>(v651, v655, v674, v684);
  let v726 = v9 * 2u;
  let v727 = v726 + 1u;
  summaries_3[v727] = vec4<u32>(v694, v704, v714, v724);
}
