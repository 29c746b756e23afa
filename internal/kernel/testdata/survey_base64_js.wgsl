// survey_base64_js
@group(0) @binding(0) var<storage, read> text_0: array<u32>;
@group(0) @binding(1) var<storage, read> table_1: array<u32>;
@group(0) @binding(2) var<storage, read> tasks_2: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> exits_3: array<u32>;
struct Dispatch { first_group: u32, groups: u32, text_0_len: u32, table_1_len: u32, tasks_2_len: u32, exits_3_len: u32 }
@group(0) @binding(4) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v4 = group_id * 64u;
  let v5 = v4 + local_id;
  let v6 = v5 / 5u;
  let v7 = dispatch.tasks_2_len >> 2u;
  let v8 = v7 <= v6;
  if v8 {
    return;
  }
  let v9 = tasks_2[v6];
  let v10 = v9.x;
  let v11 = v9.y;
  let v12 = v9.z;
  var at_13 = v10;
  var mode_14 = 0u;
  var held_15 = 0u;
  let v16 = v5 % 5u;
  mode_14 = v16;
  held_15 = 0xffffffu;
  loop {
    let v17 = at_13;
    let v18 = v17 < v11;
    let v19 = !v18;
    if v19 {
      break;
    }
    let v20 = at_13;
    var base64_js_21 = 0u;
    loop {
      let v22 = v20 < v12;
      let v23 = select(0u, v20, v22);
      let v24 = v23 >> 2u;
      let v25 = text_0[v24];
      let v26 = v23 << 3u;
      let v27 = v25 >> (v26 & 31u);
      let v28 = v27 & 255u;
      let v29 = select(256u, v28, v22);
      let v30 = v29 == 61u;
      let v31 = mode_14;
      let v32 = v31 == 4u;
      let v33 = v30 | v32;
      if v33 {
        mode_14 = 4u;
        base64_js_21 = 1u;
        break;
      }
      let v34 = v29 >> 2u;
      let v35 = table_1[v34];
      let v36 = v29 << 3u;
      let v37 = v35 >> (v36 & 31u);
      let v38 = v37 & 255u;
      let v39 = v38 == 128u;
      if v39 {
        base64_js_21 = 1u;
        break;
      }
      let v40 = mode_14;
      let v41 = v40 & 3u;
      let v42 = v41 << 1u;
      let v43 = held_15;
      let v44 = v43 << 6u;
      let v45 = v44 | v38;
      let v46 = v42 + 6u;
      let v47 = v46 & 7u;
      let v48 = 1u << (v47 & 31u);
      let v49 = v48 - 1u;
      let v50 = v45 & v49;
      held_15 = v50;
      let v51 = mode_14;
      let v52 = v51 - v41;
      let v53 = v47 >> 1u;
      let v54 = v52 | v53;
      mode_14 = v54;
      base64_js_21 = 1u;
      break;
    }
    let v55 = base64_js_21;
    let v56 = at_13;
    let v57 = v56 + v55;
    at_13 = v57;
  }
  let v58 = held_15;
  let v59 = v58 << 8u;
  let v60 = mode_14;
  let v61 = v59 | v60;
  exits_3[v5] = v61;
}
