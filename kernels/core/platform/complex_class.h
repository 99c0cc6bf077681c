// A complex number for CUDA and C++, laid out as cuComplex and cuDoubleComplex are. It has only the operators that an
// algorithm may use, so compiling for it finds any other.

template <typename real> struct alignas((TLA_CPU_TARGET ? 1 : 2) * sizeof(real)) tla_complex {
    real x, y;

    tla_complex() = default;
    TLA_MEMBER tla_complex(real re, real im) : x(re), y(im) {}
    TLA_MEMBER tla_complex(const struct tla_only_zero *) : x(0), y(0) {}  // takes the literal 0, and no other number

    TLA_MEMBER tla_complex operator-() const { return {-x, -y}; }
    TLA_MEMBER tla_complex operator+(tla_complex z) const { return {x + z.x, y + z.y}; }
    TLA_MEMBER tla_complex operator-(tla_complex z) const { return {x - z.x, y - z.y}; }
    TLA_MEMBER void operator+=(tla_complex z) { *this = *this + z; }
    TLA_MEMBER void operator-=(tla_complex z) { *this = *this - z; }
};
