// decode_url
@group(0) @binding(0) var<storage, read> text_0: array<u32>;
@group(0) @binding(1) var<storage, read> table_1: array<u32>;
@group(0) @binding(2) var<storage, read> tasks_2: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> states_3: array<u32>;
@group(0) @binding(4) var<storage, read_write> sizes_4: array<u32>;
@group(0) @binding(5) var<storage, read_write> out_5: array<u32>;
struct Dispatch { first_group: u32, groups: u32, text_0_len: u32, table_1_len: u32, tasks_2_len: u32, states_3_len: u32, sizes_4_len: u32, out_5_len: u32 }
@group(0) @binding(6) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v6 = group_id * 64u;
  let v7 = v6 + local_id;
  let v8 = dispatch.tasks_2_len >> 2u;
  let v9 = v8 <= v7;
  if v9 {
    return;
  }
  let v10 = tasks_2[v7];
  let v11 = v10.x;
  let v12 = v10.y;
  let v13 = v10.z;
  let v14 = v10.w;
  var at_15 = v11;
  var mode_16 = 0u;
  var held_17 = 0u;
  let v18 = states_3[v7];
  let v19 = v18 & 255u;
  mode_16 = v19;
  let v20 = v18 >> 8u;
  held_17 = v20;
  var written_21 = 0u;
  var partial_22 = 0u;
  loop {
    let v23 = at_15;
    let v24 = v23 < v12;
    let v25 = !v24;
    if v25 {
      break;
    }
    let v26 = at_15;
    var url_27 = 0u;
    var url_28 = 0u;
    var url_29 = 0u;
    var url_30 = 0u;
    var url_31 = 0u;
    loop {
      let v32 = v26 < v13;
      let v33 = select(0u, v26, v32);
      let v34 = v33 >> 2u;
      let v35 = text_0[v34];
      let v36 = v33 << 3u;
      let v37 = v35 >> (v36 & 31u);
      let v38 = v37 & 255u;
      let v39 = select(256u, v38, v32);
      let v40 = v39 == 37u;
      if v40 {
        let v41 = v26 + 1u;
        let v42 = v41 < v13;
        let v43 = select(0u, v41, v42);
        let v44 = v43 >> 2u;
        let v45 = text_0[v44];
        let v46 = v43 << 3u;
        let v47 = v45 >> (v46 & 31u);
        let v48 = v47 & 255u;
        let v49 = select(256u, v48, v42);
        let v50 = v49 | 32u;
        let v51 = v49 - 48u;
        let v52 = v51 <= 9u;
        let v53 = v49 - 48u;
        let v54 = v50 - 97u;
        let v55 = v54 <= 5u;
        let v56 = v50 - 87u;
        let v57 = select(16u, v56, v55);
        let v58 = select(v57, v53, v52);
        let v59 = v26 + 2u;
        let v60 = v59 < v13;
        let v61 = select(0u, v59, v60);
        let v62 = v61 >> 2u;
        let v63 = text_0[v62];
        let v64 = v61 << 3u;
        let v65 = v63 >> (v64 & 31u);
        let v66 = v65 & 255u;
        let v67 = select(256u, v66, v60);
        let v68 = v67 | 32u;
        let v69 = v67 - 48u;
        let v70 = v69 <= 9u;
        let v71 = v67 - 48u;
        let v72 = v68 - 97u;
        let v73 = v72 <= 5u;
        let v74 = v68 - 87u;
        let v75 = select(16u, v74, v73);
        let v76 = select(v75, v71, v70);
        let v77 = v58 << 4u;
        let v78 = v77 | v76;
        let v79 = v58 | v76;
        let v80 = v79 & 16u;
        let v81 = v80 != 0u;
        let v82 = select(v78, 0xffffffffu, v81);
        let v83 = v82 != 0xffffffffu;
        if v83 {
          url_27 = 3u;
          url_28 = 0u;
          url_29 = 0u;
          url_30 = v82;
          url_31 = 1u;
          break;
        }
      }
      let v84 = v39 & 255u;
      let v85 = v39 != 256u;
      let v86 = u32(v85);
      url_27 = 1u;
      url_28 = 0u;
      url_29 = 0u;
      url_30 = v84;
      url_31 = v86;
      break;
    }
    let v87 = url_27;
    let v88 = url_28;
    let v89 = url_29;
    let v90 = url_30;
    let v91 = url_31;
    let v92 = at_15;
    let v93 = v92 + v87;
    at_15 = v93;
    let v94 = v89 != 0u;
    if v94 {
      let v95 = written_21;
      let v96 = v95 & 3u;
      let v97 = v96 << 3u;
      let v98 = v88 << (v97 & 31u);
      let v99 = partial_22;
      let v100 = v99 | v98;
      partial_22 = v100;
      let v101 = v96 + v89;
      let v102 = 4u <= v101;
      if v102 {
        let v103 = written_21;
        let v104 = v103 >> 2u;
        let v105 = v14 + v104;
        let v106 = partial_22;
        out_5[v105] = v106;
        let v107 = v88 >> 8u;
        let v108 = v96 ^ 3u;
        let v109 = v108 << 3u;
        let v110 = v107 >> (v109 & 31u);
        partial_22 = v110;
      }
      let v111 = written_21;
      let v112 = v111 + v89;
      written_21 = v112;
    }
    let v113 = written_21;
    let v114 = v113 & 3u;
    let v115 = v114 << 3u;
    let v116 = v90 << (v115 & 31u);
    let v117 = partial_22;
    let v118 = v117 | v116;
    partial_22 = v118;
    let v119 = v114 + v91;
    let v120 = 4u <= v119;
    if v120 {
      let v121 = written_21;
      let v122 = v121 >> 2u;
      let v123 = v14 + v122;
      let v124 = partial_22;
      out_5[v123] = v124;
      let v125 = v90 >> 8u;
      let v126 = v114 ^ 3u;
      let v127 = v126 << 3u;
      let v128 = v125 >> (v127 & 31u);
      partial_22 = v128;
    }
    let v129 = written_21;
    let v130 = v129 + v91;
    written_21 = v130;
  }
  let v131 = written_21;
  let v132 = v131 >> 2u;
  let v133 = v14 + v132;
  let v134 = partial_22;
  out_5[v133] = v134;
  let v135 = written_21;
  sizes_4[v7] = v135;
  let v136 = held_17;
  let v137 = v136 << 8u;
  let v138 = mode_16;
  let v139 = v137 | v138;
  states_3[v7] = v139;
}
