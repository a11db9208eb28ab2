#pragma once

#include "kernels/table_turn.cuh"

namespace drape::cuda {

/// Takes one warp through its share of a family's job, and hands out the slots that miss their
/// slab's table.
class FamilySweep {
 public:
  __device__ FamilySweep(const FamilyProposer& proposer, const Job& job)
      : proposer_(proposer), job_(job), block_(warp_in_grid() * kWarpSize) {}

  /// All 32 lanes call this. It adds at most one slot per lane; false once there are no more.
  __device__ __forceinline__ bool add_misses(WarpQueue& queue) {
    const BlockLayout<double> layout(job_);
    if (block_ >= layout.blocks()) return false;
    // A block holds two slots' words, and each call takes one of them.
    if (place_ == 0) bits_ = block_at(job_.key, layout.first + block_ + lane_number(), 0, 0);
    const unsigned index = layout.index(block_ + lane_number(), place_);
    bool has_missed = false;
    if (index < layout.count) {
      const FamilyView& family = proposer_.family;
      const Parameters at = proposer_.parameters(job_.offset + index);
      const LookUp<double> quick = family.look_up_slab(family.slab_of(at, family.parameters),
                                                       word_of<double>(bits_, place_));
      const double x = proposer_.place(quick.x, at);
      has_missed = !quick.hit || !job_.finish.holds(x);
      job_.store(index, x);
    }
    queue.push_if(has_missed, index);
    block_ += place_ * warps_in_grid() * kWarpSize;
    place_ = 1 - place_;
    return true;
  }

 private:
  const FamilyProposer& proposer_;
  const Job& job_;
  /// The first of the warp's present blocks.
  unsigned block_;
  unsigned place_ = 0;
  Block bits_;
};

}  // namespace drape::cuda
