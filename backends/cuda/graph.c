/* Graphs. Every node is a kernel, so that each can take new arguments and start early. */
#include "backend.h"

#include "transfers_ptx.h"

#define TRANSFER_GROUP_SIZE 256
#define TRANSFER_GROUPS_PER_MULTIPROCESSOR 32

/* CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC and CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC. */
static const struct edge_data early_start = {.from_port = 1, .type = 1};

/* The parameters of the kernel in transfers.ptx. */
struct transfer_arguments {
    CUdeviceptr to;
    CUdeviceptr from;
    uint64_t count;
    uint32_t unit;
    uint32_t head;
    uint32_t edges;
    uint32_t pattern;
};

struct node {
    CUgraphNode handle;
    char *state; /* the arguments that it has, to spare the driver an update that changes nothing */
    size_t capacity;
    CUfunction function; /* NULL while the state is not known */
};

struct hal_plugin_graph {
    CUgraph source; /* updates name its nodes */
    CUgraphExec executable;
    uint32_t node_count;
    struct node nodes[];
};

static bool can_start_early(const hal_plugin_device *device)
{
    return device->info->cuda_arch >= 90 && device->adapter->version >= 12030;
}

static hal_status load_transfer_kernel(hal_plugin_device *device)
{
    static const char plain[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                                ".func start { ret; }\n";
    static const char early[] =
        ".version 7.8\n.target sm_90\n.address_size 64\n"
        ".func start { griddepcontrol.launch_dependents; griddepcontrol.wait; ret; }\n";
    char text[sizeof early + sizeof transfers_ptx];
    snprintf(text, sizeof text, "%s%s", can_start_early(device) ? early : plain, transfers_ptx);
    if (!device->transfers)
        TRY(module_load(text, &device->transfers));
    return CU(ModuleGetFunction, &device->transfer, device->transfers, "transfer");
}

static void describe_transfer(const hal_plugin_device *device, const hal_command *command,
                              struct transfer_arguments *values, struct arguments *arguments)
{
    const hal_transfer *transfer = &command->transfer;
    bool fills = command->type == HAL_COMMAND_FILL;
    CUdeviceptr to = span_address(&transfer->to), from = fills ? to : span_address(&transfer->from);
    uint32_t unit = (to - from) % 16 == 0 ? 16 : (to - from) % 4 == 0 ? 4 : 1;
    uint32_t head = min_u32(-to % unit, transfer->to.size);
    uint64_t count = (transfer->to.size - head) / unit;
    *values = (struct transfer_arguments){
        .to = to + head,
        .from = fills ? 0 : from + head,
        .count = count,
        .unit = unit,
        .head = head,
        .edges = (uint32_t)(transfer->to.size - count * unit),
        .pattern = fills ? transfer->pattern : 0,
    };
    void *pointers[] = {&values->to,   &values->from,  &values->count,  &values->unit,
                        &values->head, &values->edges, &values->pattern};
    memcpy(arguments->pointers, pointers, sizeof pointers);
    uint32_t most = device->adapter->multiprocessors * TRANSFER_GROUPS_PER_MULTIPROCESSOR;
    arguments->node = (CUDA_KERNEL_NODE_PARAMS_v2){
        .func = device->transfer,
        .gridDimX = min_u32((count - !!count) / TRANSFER_GROUP_SIZE + 1, most),
        .gridDimY = 1,
        .gridDimZ = 1,
        .blockDimX = TRANSFER_GROUP_SIZE,
        .blockDimY = 1,
        .blockDimZ = 1,
        .kernelParams = arguments->pointers,
    };
}

static size_t state_size(const hal_command *command)
{
    const hal_launch *launch = &command->launch;
    if (command->type != HAL_COMMAND_DISPATCH)
        return sizeof(struct transfer_arguments);
    return launch->buffer_count * sizeof(CUdeviceptr) + launch->constants_size +
           sizeof launch->groups;
}

/* Keeps a part of a node's state, and says whether it differs from what was kept. */
static bool keep(char **state, const void *part, size_t size)
{
    bool changed = memcmp(*state, part, size) != 0;
    *state = mempcpy(*state, part, size);
    return changed;
}

/* Adds the node if it is new, and else updates it. */
static hal_status set_node(hal_plugin_device *device, hal_plugin_graph *graph, struct node *node,
                           const hal_command *command)
{
    struct arguments arguments;
    struct transfer_arguments values;
    size_t size = state_size(command);
    if (size > node->capacity) {
        free(node->state);
        *node = (struct node){.handle = node->handle, .state = calloc(size, 1)};
        if (!node->state)
            return FAIL_NO_MEMORY();
        node->capacity = size;
    }
    char *state = node->state;
    bool changed = false;
    if (command->type == HAL_COMMAND_DISPATCH) {
        const hal_launch *launch = &command->launch;
        kernel_arguments(launch, &arguments);
        changed |= keep(&state, arguments.addresses, launch->buffer_count * sizeof(CUdeviceptr));
        changed |= keep(&state, launch->constants, launch->constants_size);
        changed |= keep(&state, launch->groups, sizeof launch->groups);
    } else {
        if (!device->transfer)
            TRY(load_transfer_kernel(device));
        describe_transfer(device, command, &values, &arguments);
        changed |= keep(&state, &values, sizeof values);
    }
    if (!changed && node->function == arguments.node.func)
        return HAL_OK;
    node->function = nullptr;
    TRY(node->handle
            ? CU(GraphExecKernelNodeSetParams, graph->executable, node->handle, &arguments.node)
            : CU(GraphAddKernelNode, &node->handle, graph->source, nullptr, 0, &arguments.node));
    node->function = arguments.node.func;
    return HAL_OK;
}

static hal_status add_edges(const hal_plugin_device *device, const hal_graph_desc *desc,
                            hal_plugin_graph *graph)
{
    for (const hal_edge *edge = desc->edges; edge < desc->edges + desc->edge_count; edge++) {
        const hal_command *command = desc->commands[edge->to];
        const CUgraphNode *from = &graph->nodes[edge->from].handle;
        const CUgraphNode *to = &graph->nodes[edge->to].handle;
        bool waits_itself =
            command->type != HAL_COMMAND_DISPATCH || command->launch.kernel->waits_itself;
        if (waits_itself && can_start_early(device))
            TRY(CU(GraphAddTypedDependencies, graph->source, from, to, &early_start, 1));
        else
            TRY(CU(GraphAddDependencies, graph->source, from, to, 1));
    }
    return HAL_OK;
}

static hal_status build(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph *graph)
{
    IN_CONTEXT(device);
    graph->node_count = desc->command_count;
    TRY(CU(GraphCreate, &graph->source, 0));
    for (uint32_t i = 0; i < desc->command_count; i++)
        TRY(set_node(device, graph, &graph->nodes[i], desc->commands[i]));
    TRY(add_edges(device, desc, graph));
    return CU(GraphInstantiateWithFlags, &graph->executable, graph->source, 0);
}

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **graph)
{
    hal_plugin_graph *made = calloc(1, sizeof *made + desc->command_count * sizeof *made->nodes);
    if (!made)
        return FAIL_NO_MEMORY();
    hal_status status = build(device, desc, made);
    if (status == HAL_OK)
        *graph = made;
    else
        graph_destroy(device, made);
    return status;
}

hal_status graph_update(hal_plugin_device *device, hal_plugin_graph *graph, uint32_t first,
                        const hal_command *const *commands, uint32_t count)
{
    IN_CONTEXT(device);
    for (uint32_t i = 0; i < count; i++)
        TRY(set_node(device, graph, &graph->nodes[first + i], commands[i]));
    return HAL_OK;
}

hal_status graph_launch(hal_plugin_queue *queue, hal_plugin_graph *graph)
{
    IN_CONTEXT(queue->device);
    TRY(attach_for_kernels(queue->device));
    return CU(GraphLaunch, graph->executable, queue->stream);
}

void graph_destroy(hal_plugin_device *device, hal_plugin_graph *graph)
{
    IN_CONTEXT(device);
    if (graph->executable)
        cu.GraphExecDestroy(graph->executable);
    if (graph->source)
        cu.GraphDestroy(graph->source);
    for (uint32_t i = 0; i < graph->node_count; i++)
        free(graph->nodes[i].state);
    free(graph);
}
