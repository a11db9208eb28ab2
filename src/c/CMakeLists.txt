target_sources(drape PRIVATE boundary.cpp fill.cpp sampler.cpp view.cpp)
