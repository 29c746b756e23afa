// memory
@group(0) @binding(0) var<storage, read> in_0: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> out_1: array<u32>;
@group(0) @binding(2) var<storage, read_write> counts_2: array<atomic<u32>>;
struct Dispatch { first_group: u32, groups: u32, in_0_len: u32, out_1_len: u32, counts_2_len: u32 }
@group(0) @binding(3) var<uniform> dispatch: Dispatch;
var<workgroup> tile_3: array<u32, 64>;
var<private> table_4 = array<u32, 2>(1u, 0x100000u);

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {
  let group_id = dispatch.first_group + part_id.x;
  for (var i = local_id; i < 64u; i += 64u) { tile_3[i] = 0u; }
  workgroupBarrier();
  var stack_5 = array<u32, 4>();
  let v6 = group_id * 64u;
  let v7 = v6 + local_id;
  let v8 = in_0[v7];
  let v9 = v8.z;
  let v10 = v7 >> 2u;
  let v11 = in_0[v10 >> 2u][v10 & 3u];
  let v12 = v7 << 3u;
  let v13 = v11 >> (v12 & 31u);
  let v14 = v13 & 255u;
  let v15 = v9 + v14;
  tile_3[local_id] = v15;
  workgroupBarrier();
  let v16 = v7 & 3u;
  let v17 = tile_3[0u];
  let v18 = v17 & 1u;
  let v19 = table_4[v18];
  stack_5[v16] = v19;
  let v20 = stack_5[0u];
  let v21 = dispatch.out_1_len >> 2u;
  let v22 = dispatch.out_1_len << 3u;
  let v23 = out_1[v21];
  let v24 = v23 >> (v22 & 31u);
  let v25 = v24 ^ v20;
  let v26 = v25 & 255u;
  let v27 = v26 << (v22 & 31u);
  let v28 = out_1[v21];
  let v29 = v28 ^ v27;
  out_1[v21] = v29;
  let v30 = atomicLoad(&counts_2[dispatch.groups]);
  let v31 = atomicAdd(&counts_2[0u], v30);
  atomicStore(&counts_2[1u], v31);
}
