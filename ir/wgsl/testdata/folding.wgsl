// folding
@group(0) @binding(0) var<storage, read> unread_0: array<u32>;
@group(0) @binding(1) var<storage, read_write> out_1: array<u32>;
struct Dispatch { first_group: u32, groups: u32, unread_0_len: u32, out_1_len: u32 }
@group(0) @binding(2) var<uniform> dispatch: Dispatch;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  let v2 = local_id + 42u;
  out_1[0u] = v2;
  return;
}
