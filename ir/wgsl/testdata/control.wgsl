// control
@group(0) @binding(0) var<storage, read_write> out_0: array<u32>;
struct Dispatch { first_group: u32, groups: u32, out_0_len: u32, loop_1: u32 }
@group(0) @binding(1) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  var sum_2 = i32(-1);
  var i_3 = 0u;
  loop {
    let v4 = i_3;
    let v5 = dispatch.loop_1 <= v4;
    if v5 {
      break;
    }
    let v6 = v4 + 1u;
    i_3 = v6;
    let v7 = v4 & 1u;
    let v8 = v7 != 0u;
    if v8 {
      continue;
    } else {
      let v9 = sum_2;
      let v10 = 9i < v9;
      let v11 = v4 == 4u;
      let v12 = v10 != v11;
      if v12 {
        break;
      } else {
        let v13 = v4 < 3u;
        let v14 = countOneBits(v4);
        let v15 = v4 << (v4 & 31u);
        let v16 = select(v15, v14, v13);
        let v17 = i32(v16);
        let v18 = sum_2;
        let v19 = v18 + v17;
        sum_2 = v19;
      }
    }
  }
  let v20 = sum_2;
  let v21 = u32(v20);
  out_0[0u] = v21;
}
