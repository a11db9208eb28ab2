#include "cli/team.hpp"

#include <cstdlib>

#include "cli/values.hpp"

namespace drape::cli {
namespace {

/// How many ranks the launcher started; 0 if there is none.
unsigned launched_ranks() {
  if (const char* alone = std::getenv("DRAPE_ALONE"); alone != nullptr && *alone == '1') return 0;
  // Open MPI; MPICH and Intel MPI; MVAPICH; Slurm's srun.
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return static_cast<unsigned>(parse_whole(size, name));
  }
  return 0;
}

}  // namespace

std::unique_ptr<Team> Team::join() {
  const unsigned size = launched_ranks();
  auto team = size > 1 ? join_mpi(size) : std::make_unique<Team>();
  team->is_launched_ = size > 0;
  return team;
}

}  // namespace drape::cli
