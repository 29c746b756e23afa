// hash_base64
@group(0) @binding(0) var<storage, read> text_0: array<u32>;
@group(0) @binding(1) var<storage, read> table_1: array<u32>;
@group(0) @binding(2) var<storage, read> tasks_2: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> progress_3: array<vec4<u32>>;
struct Dispatch { first_group: u32, groups: u32, text_0_len: u32, table_1_len: u32, tasks_2_len: u32, progress_3_len: u32 }
@group(0) @binding(4) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v4 = group_id * 64u;
  let v5 = v4 + local_id;
  let v6 = dispatch.tasks_2_len >> 2u;
  let v7 = v6 <= v5;
  if v7 {
    return;
  }
  let v8 = tasks_2[v5];
  let v9 = v8.x;
  let v10 = v8.y;
  let v11 = v8.z;
  var at_12 = v9;
  var mode_13 = 0u;
  var held_14 = 0u;
  let v15 = at_12;
  let v16 = progress_3[v5];
  let v17 = v16.x;
  let v18 = v16.y;
  let v19 = v16.z;
  let v20 = at_12;
  let v21 = v20 + v17;
  at_12 = v21;
  let v22 = v18 & 255u;
  mode_13 = v22;
  let v23 = v18 >> 8u;
  held_14 = v23;
  var hash_24 = v19;
  let v25 = at_12;
  let v26 = v25 + 1024u;
  let v27 = min(v10, v26);
  loop {
    let v28 = at_12;
    let v29 = v28 < v27;
    let v30 = !v29;
    if v30 {
      break;
    }
    let v31 = at_12;
    var base64_32 = 0u;
    var base64_33 = 0u;
    var base64_34 = 0u;
    var base64_35 = 0u;
    var base64_36 = 0u;
    loop {
      let v37 = v31 < v11;
      let v38 = select(0u, v31, v37);
      let v39 = v38 >> 2u;
      let v40 = text_0[v39];
      let v41 = v38 << 3u;
      let v42 = v40 >> (v41 & 31u);
      let v43 = v42 & 255u;
      let v44 = select(256u, v43, v37);
      let v45 = v44 == 256u;
      if v45 {
        base64_32 = 1u;
        base64_33 = 0u;
        base64_34 = 0u;
        base64_35 = 0u;
        base64_36 = 0u;
        break;
      }
      let v46 = mode_13;
      let v47 = v44 >> 2u;
      let v48 = table_1[v47];
      let v49 = v44 << 3u;
      let v50 = v48 >> (v49 & 31u);
      let v51 = v50 & 255u;
      let v52 = v51 & 127u;
      let v53 = held_14;
      let v54 = v53 << 6u;
      let v55 = v54 | v52;
      let v56 = v46 + 6u;
      let v57 = v56 & 7u;
      let v58 = 1u << (v57 & 31u);
      let v59 = v58 - 1u;
      let v60 = v55 & v59;
      held_14 = v60;
      let v61 = 8u <= v56;
      let v62 = v55 >> (v57 & 31u);
      let v63 = v62 & 255u;
      let v64 = select(0u, v63, v61);
      let v65 = v56 >> 3u;
      mode_13 = v57;
      base64_32 = 1u;
      base64_33 = 0u;
      base64_34 = 0u;
      base64_35 = v64;
      base64_36 = v65;
      break;
    }
    let v66 = base64_32;
    let v67 = base64_33;
    let v68 = base64_34;
    let v69 = base64_35;
    let v70 = base64_36;
    let v71 = at_12;
    let v72 = v71 + v66;
    at_12 = v72;
    let v73 = v68 != 0u;
    if v73 {
      let v74 = hash_24;
      let v75 = 0u < v68;
      let v76 = v67 & 255u;
      let v77 = v74 ^ v76;
      let v78 = v77 * 0x1000193u;
      let v79 = select(v74, v78, v75);
      let v80 = 1u < v68;
      let v81 = v67 >> 8u;
      let v82 = v81 & 255u;
      let v83 = v79 ^ v82;
      let v84 = v83 * 0x1000193u;
      let v85 = select(v79, v84, v80);
      let v86 = 2u < v68;
      let v87 = v67 >> 16u;
      let v88 = v87 & 255u;
      let v89 = v85 ^ v88;
      let v90 = v89 * 0x1000193u;
      let v91 = select(v85, v90, v86);
      let v92 = 3u < v68;
      let v93 = v67 >> 24u;
      let v94 = v93 & 255u;
      let v95 = v91 ^ v94;
      let v96 = v95 * 0x1000193u;
      let v97 = select(v91, v96, v92);
      hash_24 = v97;
    }
    let v98 = hash_24;
    let v99 = 0u < v70;
    let v100 = v69 & 255u;
    let v101 = v98 ^ v100;
    let v102 = v101 * 0x1000193u;
    let v103 = select(v98, v102, v99);
    let v104 = 1u < v70;
    let v105 = v69 >> 8u;
    let v106 = v105 & 255u;
    let v107 = v103 ^ v106;
    let v108 = v107 * 0x1000193u;
    let v109 = select(v103, v108, v104);
    let v110 = 2u < v70;
    let v111 = v69 >> 16u;
    let v112 = v111 & 255u;
    let v113 = v109 ^ v112;
    let v114 = v113 * 0x1000193u;
    let v115 = select(v109, v114, v110);
    let v116 = 3u < v70;
    let v117 = v69 >> 24u;
    let v118 = v117 & 255u;
    let v119 = v115 ^ v118;
    let v120 = v119 * 0x1000193u;
    let v121 = select(v115, v120, v116);
    hash_24 = v121;
  }
  let v122 = at_12;
  let v123 = v122 - v15;
  let v124 = held_14;
  let v125 = v124 << 8u;
  let v126 = mode_13;
  let v127 = v125 | v126;
  let v128 = hash_24;
  progress_3[v5] = vec4<u32>(v123, v127, v128, 0u);
}
