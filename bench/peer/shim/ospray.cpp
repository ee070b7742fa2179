// One unshaded view of a cube of bytes through OSPRay's scivis renderer. Package ospray describes the arguments.
#include <ospray/ospray.h>
#include <ospray/ospray_util.h>
#include <ospray/version.h>

#include <cstring>
#include <vector>

struct view {
	OSPRenderer renderer;
	OSPCamera camera;
	OSPWorld world;
	OSPFrameBuffer frame;
	int pixels;
	std::vector<OSPObject> objects; // to release
};

template <class T> static T keep(view *v, T object) {
	v->objects.push_back(object);
	return object;
}

static void set_vector(OSPObject object, const char *name, const float *x) { ospSetParam(object, name, OSP_VEC3F, x); }

static OSPData copied(view *v, const void *data, OSPDataType type, int nx, int ny = 1, int nz = 1) {
	OSPData copy = keep(v, ospNewData(type, nx, ny, nz));
	ospCopyData(keep(v, ospNewSharedData(data, type, nx, 0, ny, 0, nz, 0)), copy);
	ospCommit(copy);
	return copy;
}

static bool start(int threads) {
	if (ospLoadModule("cpu") != OSP_NO_ERROR) {
		return false;
	}
	OSPDevice device = ospNewDevice("cpu");
	if (!device) {
		return false;
	}
	ospDeviceSetParam(device, "numThreads", OSP_INT, &threads);
	ospDeviceCommit(device);
	ospSetCurrentDevice(device);
	ospDeviceRelease(device);
	return true;
}

extern "C" const char *ospray_version(void) { return "OSPRay " OSPRAY_VERSION ", scivis"; }

// The camera is a position, a direction, an up vector and a field of view in degrees. The tables have 256 entries.
extern "C" view *ospray_new(int threads, const unsigned char *voxels, int n, const float *colours, const float *densities,
                            const float *camera, float rate, int pixels) {
	if (!start(threads)) {
		return nullptr;
	}
	view *v = new view;
	v->pixels = pixels;

	OSPVolume volume = keep(v, ospNewVolume("structuredRegular"));
	ospSetObject(volume, "data", copied(v, voxels, OSP_UCHAR, n, n, n));
	const float corner = -(n - 1) / 2.0f;
	ospSetVec3f(volume, "gridOrigin", corner, corner, corner);
	ospCommit(volume);

	OSPTransferFunction transfer = keep(v, ospNewTransferFunction("piecewiseLinear"));
	const float range[] = {0, 255};
	ospSetObject(transfer, "color", copied(v, colours, OSP_VEC3F, 256));
	ospSetObject(transfer, "opacity", copied(v, densities, OSP_FLOAT, 256));
	ospSetParam(transfer, "value", OSP_BOX1F, range);
	ospCommit(transfer);

	OSPVolumetricModel model = keep(v, ospNewVolumetricModel(volume));
	ospSetObject(model, "transferFunction", transfer);
	ospCommit(model);
	OSPGroup group = keep(v, ospNewGroup());
	ospSetObjectAsData(group, "volume", OSP_VOLUMETRIC_MODEL, model);
	ospCommit(group);
	OSPInstance instance = keep(v, ospNewInstance(group));
	ospCommit(instance);
	v->world = keep(v, ospNewWorld());
	ospSetObjectAsData(v->world, "instance", OSP_INSTANCE, instance);
	ospCommit(v->world);

	v->camera = keep(v, ospNewCamera("perspective"));
	set_vector(v->camera, "position", camera);
	set_vector(v->camera, "direction", camera + 3);
	set_vector(v->camera, "up", camera + 6);
	ospSetFloat(v->camera, "fovy", camera[9]);
	ospCommit(v->camera);

	v->renderer = keep(v, ospNewRenderer("scivis"));
	ospSetFloat(v->renderer, "volumeSamplingRate", rate);
	ospSetFloat(v->renderer, "minContribution", 1.0f / 512);
	ospSetUInt(v->renderer, "pixelFilter", OSP_PIXELFILTER_POINT);
	ospCommit(v->renderer);
	v->frame = keep(v, ospNewFrameBuffer(pixels, pixels, OSP_FB_RGBA8, OSP_FB_COLOR));
	ospCommit(v->frame);
	return v;
}

extern "C" void ospray_render(view *v) { ospRenderFrameBlocking(v->frame, v->renderer, v->camera, v->world); }

// OSPRay's first row is the lowest.
extern "C" void ospray_read(view *v, unsigned char *rgba) {
	const auto *frame = static_cast<const unsigned char *>(ospMapFrameBuffer(v->frame, OSP_FB_COLOR));
	const int row = 4 * v->pixels;
	for (int y = 0; y < v->pixels; y++) {
		memcpy(rgba + y * row, frame + (v->pixels - 1 - y) * row, row);
	}
	ospUnmapFrameBuffer(frame, v->frame);
}

extern "C" void ospray_free(view *v) {
	for (OSPObject object : v->objects) {
		ospRelease(object);
	}
	delete v;
}
