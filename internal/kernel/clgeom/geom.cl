// The types of package geom as they lie in memory. Arithmetic is on float3, and on float4 for quaternions.

typedef struct { float x, y, z; } Vec3;
typedef struct { float x, y, z, w; } Quat;
typedef struct { Vec3 position; Quat rotation; } Pose;

float3 get3(const Vec3 v) { return (float3)(v.x, v.y, v.z); }
float4 get4(const Quat q) { return (float4)(q.x, q.y, q.z, q.w); }

Vec3 put3(const float3 v) {
	const Vec3 stored = {v.x, v.y, v.z};
	return stored;
}

Quat put4(const float4 q) {
	const Quat stored = {q.x, q.y, q.z, q.w};
	return stored;
}

bool is_finite(const Vec3 v) { return isfinite(v.x) && isfinite(v.y) && isfinite(v.z); }

bool is_unit(const Quat q) {
	const float norm = dot(get4(q), get4(q));
	return norm > 0.98f && norm < 1.02f;
}

// len and unit skip the rescaling that makes length and normalize slow.
float len(const float3 v) { return sqrt(dot(v, v)); }
float3 unit(const float3 v) { return dot(v, v) > 0 ? v * rsqrt(dot(v, v)) : (float3)(0); }

float4 conjugate(const float4 q) { return (float4)(-q.xyz, q.w); }

float4 compose(const float4 q, const float4 r) {
	return (float4)(q.w * r.xyz + r.w * q.xyz + cross(q.xyz, r.xyz), q.w * r.w - dot(q.xyz, r.xyz));
}

float3 turn(const float4 q, const float3 v) {
	const float3 t = cross(q.xyz, v) * (2 / dot(q, q));
	return v + q.w * t + cross(q.xyz, t);
}

// square_to is the first vector of Vec3.Basis.
float3 square_to(const float3 v) {
	const float side = copysign(1.0f, v.z), a = -1 / (side + v.z);
	return (float3)(1 + side * v.x * v.x * a, side * v.x * v.y * a, -side * v.x);
}

