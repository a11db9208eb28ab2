target_sources(drape PRIVATE boundary.cpp density.cpp fill.cpp sampler.cpp table.cpp view.cpp)
