// inlining
@group(0) @binding(0) var<storage, read> in_0: array<u32>;
@group(0) @binding(1) var<storage, read_write> out_1: array<u32>;
struct Dispatch { first_group: u32, groups: u32, in_0_len: u32, out_1_len: u32 }
@group(0) @binding(2) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  var find_2 = 0u;
  var returned_3 = false;
  loop {
    var i_4 = 0u;
    loop {
      let v5 = i_4;
      let v6 = dispatch.in_0_len <= v5;
      if v6 {
        break;
      }
      let v7 = v5 + 1u;
      i_4 = v7;
      let v8 = in_0[v5];
      let v9 = local_id * local_id;
      let v10 = v8 == v9;
      if v10 {
        find_2 = v5;
        returned_3 = true;
        break;
      }
    }
    let v11 = returned_3;
    if v11 {
      break;
    }
    find_2 = 0u;
    break;
  }
  let v12 = find_2;
  out_1[0u] = v12;
}
