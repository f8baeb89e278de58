// Structs and arrays as values, in both GLSL and C.

struct Leaf {
    bool marked;
    uint values[3];
};

struct Tree {
    uint count;
    Leaf leaves[2];
    uint grid[2][3];
};

FUNCTION Leaf make_leaf(uint a, uint b)
{
    Leaf leaf = {a < b, {a, b, a ^ b}};
    return leaf;
}

// Changes its own copy only.
FUNCTION uint digest(Tree tree)
{
    for (uint i = 0u; i < 6u; i++) {
        Leaf leaf = tree.leaves[i / 3u];
        tree.count = tree.count * 31u + leaf.values[i % 3u] + (leaf.marked ? 1u : 0u);
        tree.count ^= tree.grid[i % 2u][i / 2u];
    }
    return tree.count;
}

FUNCTION void swap(INOUT(Leaf, x), INOUT(Leaf, y))
{
    Leaf first = AT(x);
    AT(x) = AT(y);
    AT(y) = first;
}

FUNCTION void grow(INOUT(Tree, tree), uint by)
{
    AT(tree).leaves[by & 1u].values[by % 3u] += by;
    AT(tree).grid[by >> 1u & 1u][by % 3u] = AT(tree).count++;
}

ENTRY(composites)
{
    const Leaf constants[3] = {{true, {1u, 2u, 3u}}, {false, {0u, 0u, 0u}}, {true, {7u, 0u, 9u}}};
    Tree tree = {c, {make_leaf(a, b), constants[c % 3u]}, {{1u, 2u, 3u}, {a, b, c}}};
    Tree copy = tree;
    EMIT(digest(tree));
    grow(REFERENCE(tree), a);
    EMIT(digest(tree));
    EMIT(digest(copy));
    for (uint i = 0u; i < (c & 3u); i++) {
        swap(REFERENCE(tree.leaves[i & 1u]), REFERENCE(copy.leaves[b & 1u]));
        Tree held = copy;
        copy = tree;
        tree = held;
        grow(REFERENCE(copy), b + i);
    }
    EMIT(digest(tree));
    EMIT(digest((a & 2u) != 0u ? tree : copy));
    EMIT(make_leaf(b, c).values[a % 3u]);
}
