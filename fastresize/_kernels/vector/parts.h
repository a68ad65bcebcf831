/* Partial loads and stores for instruction sets without byte masks.
   They are not forced inline, since most calls are in branches that constants rule out. */
PRIMITIVE void copy_ends(char *to, const char *from, ptrdiff_t bytes, int piece) {
    memcpy(to, from, piece);
    memcpy(to + bytes - piece, from + bytes - piece, piece);
}
PRIMITIVE void v_copy_part(char *to, const char *from, ptrdiff_t bytes) {
    if (bytes >= 16) copy_ends(to, from, bytes, 16);
    else if (bytes >= 8) copy_ends(to, from, bytes, 8);
    else if (bytes >= 4) copy_ends(to, from, bytes, 4);
    else if (bytes >= 2) copy_ends(to, from, bytes, 2);
    else *to = *from;
}
static inline vec v_load_part(const char *p, ptrdiff_t bytes) {
    char lanes[VECTOR_BYTES] = {0};
    v_copy_part(lanes, p, bytes);
    return v_load(lanes);
}
static inline void v_store_part(char *p, vec v, ptrdiff_t bytes) {
    char lanes[VECTOR_BYTES];
    v_store(lanes, v);
    v_copy_part(p, lanes, bytes);
}
