#include "source.h"

#include "error.h"

#include <ctype.h>
#include <stdio.h>

#define SPIRV_MAGIC 0x07230203U
#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *pipeline_label(const hal_pipeline_desc *desc)
{
    if (desc->label)
        return desc->label;
    return desc->path ? desc->path : "unlabelled";
}

static bool is_format(const char *format, const char *name)
{
    return format && strcmp(format, name) == 0;
}

static bool is_c_like(const char *format)
{
    return is_format(format, HAL_FORMAT_GLSL) || is_format(format, HAL_FORMAT_CUDA) ||
           is_format(format, HAL_FORMAT_OPENCL);
}

static bool is_text(const char *format)
{
    return is_c_like(format) || is_format(format, HAL_FORMAT_PTX);
}

static hal_status check_description(const hal_pipeline_desc *desc)
{
    REQUIRE_ZERO_TAIL(desc);
    REQUIRE(desc->code || desc->path, "both code and path are NULL");
    REQUIRE(!(desc->flags & ~(uint32_t)HAL_PIPELINE_UNCHECKED), "unknown flags 0x%x", desc->flags);
    REQUIRE(desc->defines || !desc->define_count, "defines is NULL");
    REQUIRE(desc->include_dirs || !desc->include_dir_count, "include_dirs is NULL");
    REQUIRE(desc->constants || !desc->constant_count, "constants is NULL");
    REQUIRE(desc->bindings || !desc->binding_count, "bindings is NULL");
    REQUIRE(desc->arguments || !desc->argument_count, "arguments is NULL");
    for (uint32_t i = 0; i < desc->include_dir_count; i++)
        REQUIRE(desc->include_dirs[i], "include_dirs[%u] is NULL", i);
    for (uint32_t i = 0; i < desc->constant_count; i++) {
        const hal_constant *constant = &desc->constants[i];
        REQUIRE(constant->size <= 8 && (!constant->size || is_power_of_two(constant->size)),
                "constant %u has a size of %u bytes, not 1, 2, 4 or 8", constant->id,
                constant->size);
        for (uint32_t j = 0; j < i; j++)
            REQUIRE(desc->constants[j].id != constant->id, "constant %u is given twice",
                    constant->id);
    }
    return HAL_OK;
}

static hal_status load_code(const hal_pipeline_desc *desc, struct bytes *code)
{
    if (!desc->code)
        return file_read(desc->path, MAX_CODE_SIZE, code);
    uint64_t size = desc->code_size;
    if (size == 0) {
        REQUIRE(desc->format ? is_text(desc->format) : strncmp(desc->code, "\x03\x02\x23\x07", 4),
                "binary code needs a code_size");
        size = strlen(desc->code);
    }
    if (size > MAX_CODE_SIZE)
        return FAIL(HAL_ERROR_LIMIT, "%" PRIu64 " bytes of code are past the limit of %" PRIu64,
                    size, MAX_CODE_SIZE);
    return bytes_copy(desc->code, size, code);
}

/* A module may be stored in either byte order. */
static bool normalize_spirv(struct bytes *code)
{
    uint32_t *words = (uint32_t *)code->data;
    if (code->size < sizeof *words)
        return false;
    if (words[0] == __builtin_bswap32(SPIRV_MAGIC))
        for (size_t i = 0; i < code->size / sizeof *words; i++)
            words[i] = __builtin_bswap32(words[i]);
    return words[0] == SPIRV_MAGIC;
}

/* A definition must end with its line, or it could swallow or rewrite the kernel after it. */
static hal_status check_define(const hal_define *define, uint32_t index)
{
    const char *name = define->name, *value = define->value ? define->value : "";
    REQUIRE(name, "defines[%u] has no name", index);
    REQUIRE(*name && !isdigit((unsigned char)*name) && !name[strspn(name, IDENTIFIER_CHARACTERS)],
            "the name of define \"%s\" is not an identifier", name);
    size_t length = strlen(value);
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    REQUIRE(!strpbrk(value, "\r\n") && (length == 0 || value[length - 1] != '\\'),
            "the value of define \"%s\" is more than one line", name);
    for (const char *comment = value; (comment = strstr(comment, "/*")); comment += 2) {
        comment = strstr(comment + 2, "*/");
        REQUIRE(comment, "the value of define \"%s\" leaves a comment open", name);
    }
    return HAL_OK;
}

static hal_status write_defines(const hal_pipeline_desc *desc, char **text)
{
    size_t size = 1;
    for (uint32_t i = 0; i < desc->define_count; i++) {
        const hal_define *define = &desc->defines[i];
        TRY(check_define(define, i));
        size += sizeof "#define  1\n" + strlen(define->name) +
                (define->value ? strlen(define->value) : 0);
    }
    char *end = *text = calloc(size, 1);
    if (!end)
        return FAIL_NO_MEMORY();
    for (uint32_t i = 0; i < desc->define_count; i++) {
        const hal_define *define = &desc->defines[i];
        end += sprintf(end, "#define %s %s\n", define->name, define->value ? define->value : "1");
    }
    return HAL_OK;
}

hal_status source_load(const hal_pipeline_desc *desc, struct source *source)
{
    *source = (struct source){.format = desc->format, .name = desc->path};
    if (!source->name)
        source->name = desc->label ? desc->label : "kernel";
    TRY(check_description(desc));
    TRY(load_code(desc, &source->code));
    if (!desc->format)
        source->format = normalize_spirv(&source->code) ? HAL_FORMAT_SPIRV : HAL_FORMAT_GLSL;

    bool spirv = is_format(source->format, HAL_FORMAT_SPIRV);
    source->portable = spirv || is_format(source->format, HAL_FORMAT_GLSL);
    if (spirv && !normalize_spirv(&source->code))
        return FAIL(HAL_ERROR_COMPILE, "invalid SPIR-V: the magic number is missing");
    if (spirv && source->code.size % 4 != 0)
        return FAIL(HAL_ERROR_COMPILE, "invalid SPIR-V: %zu bytes are not whole words",
                    source->code.size);
    if (is_text(source->format) && bytes_to_text(&source->code, source->name) != HAL_OK)
        return HAL_ERROR_COMPILE;
    REQUIRE(is_c_like(source->format) || !desc->define_count,
            "defines have no meaning in format \"%s\"", source->format);
    TRY(write_defines(desc, &source->defines));
    return desc->path ? folder_of(desc->path, &source->folder) : HAL_OK;
}

void source_free(struct source *source)
{
    free(source->code.data);
    free(source->folder);
    free(source->defines);
    free(source->includes.data);
}
