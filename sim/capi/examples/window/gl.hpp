// OpenGL 2.1, which every desktop has. What is newer than 1.1 is looked up at run time.
#pragma once

#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>

#include <stdexcept>

#define GL_FUNCTION(type, name)                                                     \
    inline type name() {                                                            \
        static auto found = reinterpret_cast<type>(glfwGetProcAddress("gl" #name)); \
        return found;                                                               \
    }

namespace gl {

GL_FUNCTION(PFNGLATTACHSHADERPROC, AttachShader)
GL_FUNCTION(PFNGLBINDBUFFERPROC, BindBuffer)
GL_FUNCTION(PFNGLBUFFERDATAPROC, BufferData)
GL_FUNCTION(PFNGLCOMPILESHADERPROC, CompileShader)
GL_FUNCTION(PFNGLCREATEPROGRAMPROC, CreateProgram)
GL_FUNCTION(PFNGLCREATESHADERPROC, CreateShader)
GL_FUNCTION(PFNGLDELETEBUFFERSPROC, DeleteBuffers)
GL_FUNCTION(PFNGLDISABLEVERTEXATTRIBARRAYPROC, DisableVertexAttribArray)
GL_FUNCTION(PFNGLENABLEVERTEXATTRIBARRAYPROC, EnableVertexAttribArray)
GL_FUNCTION(PFNGLGENBUFFERSPROC, GenBuffers)
GL_FUNCTION(PFNGLGETATTRIBLOCATIONPROC, GetAttribLocation)
GL_FUNCTION(PFNGLGETPROGRAMIVPROC, GetProgramiv)
GL_FUNCTION(PFNGLGETUNIFORMLOCATIONPROC, GetUniformLocation)
GL_FUNCTION(PFNGLLINKPROGRAMPROC, LinkProgram)
GL_FUNCTION(PFNGLSHADERSOURCEPROC, ShaderSource)
GL_FUNCTION(PFNGLUNIFORM4FVPROC, Uniform4fv)
GL_FUNCTION(PFNGLUSEPROGRAMPROC, UseProgram)
GL_FUNCTION(PFNGLVERTEXATTRIB1FPROC, VertexAttrib1f)
GL_FUNCTION(PFNGLVERTEXATTRIBPOINTERPROC, VertexAttribPointer)

inline GLuint program(const char* vertex_source, const char* fragment_source) {
    const GLuint linked = CreateProgram()();
    for (const char* source : {vertex_source, fragment_source}) {
        const GLuint shader = CreateShader()(source == vertex_source ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        ShaderSource()(shader, 1, &source, nullptr);
        CompileShader()(shader);
        AttachShader()(linked, shader);
    }
    LinkProgram()(linked);
    GLint is_linked = 0;
    GetProgramiv()(linked, GL_LINK_STATUS, &is_linked);
    if (!is_linked) throw std::runtime_error("this OpenGL cannot compile the shaders");
    return linked;
}

}  // namespace gl
