// What package physics calls in an engine.
extern "C" {

// These have the layouts of their namesakes in packages geom, collide and rigid.
typedef struct { float position[3], rotation[4]; } pose;
typedef struct { int shape; pose at; } object;
typedef struct { int a, b; } pair;
typedef struct { float distance, normal[3], point_a[3], point_b[3]; } result;
typedef struct { pose at; float velocity[3], spin[3], mass, inertia[3]; } body;
typedef struct { int a, b; float point[3], normal[3], depth, friction, restitution, impulse[3]; } contact;

typedef struct hulls hulls;
typedef struct pile pile;

const char *physics_version(void);

hulls *physics_new_hulls(void);
void physics_add_hull(hulls *h, const float *points, int n);
void physics_query(hulls *h, result *dst, const object *objects, const pair *pairs, int n);
void physics_free_hulls(hulls *h);

pile *physics_new_pile(const body *bodies, int n_bodies, const contact *contacts, int n_contacts, const float *gravity);
void physics_reset(pile *p, const body *bodies);
void physics_solve(pile *p, int iterations, float dt);
void physics_read(pile *p, body *bodies, contact *contacts);
void physics_free_pile(pile *p);
}
