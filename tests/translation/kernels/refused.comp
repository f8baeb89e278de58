#version 460
// Each variant needs one thing that no backend offers.
#if defined(COOPERATIVE_MATRIX)
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix : require
#elif defined(DEVICE_ADDRESS)
#extension GL_EXT_buffer_reference : require
#endif

layout(local_size_x = 32) in;
layout(binding = 0) buffer Values { float values[]; };

#if defined(STORAGE_IMAGE)
layout(binding = 1, r32f) uniform image2D picture;
#define BODY values[0] = imageLoad(picture, ivec2(0)).x;
#elif defined(SAMPLED_IMAGE)
layout(binding = 1) uniform sampler2D picture;
#define BODY values[0] = textureLod(picture, vec2(0), 0).x;
#elif defined(TEXEL_BUFFER)
layout(binding = 1) uniform samplerBuffer texels;
#define BODY values[0] = texelFetch(texels, 0).x;
#elif defined(COOPERATIVE_MATRIX)
#define BODY coopMatStoreNV(fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>(1.0), values, 0, 16, false);
#else
layout(buffer_reference) buffer Far { float value; };
layout(push_constant) uniform Push { Far far; };
#define BODY values[0] = far.value;
#endif

void main()
{
    BODY
}
