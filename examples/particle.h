// The structs of particles.def, as the rest of a program has them.
#pragma once

namespace pic {

struct Vector {
    float x, y, z;
};

struct Particle {
    Vector place, velocity;
    float charge;
    int id;
};

} // namespace pic
