/* What is the same for every vector of one 16-byte unit. */
#include "parts.h"

PRIMITIVE vec v_load_low(const char *p, int bytes) {
    uint64_t lanes[2] = {0};
    memcpy(lanes, p, bytes);
    return v_load((char *)lanes);
}
PRIMITIVE void v_store_low(char *p, vec v, int bytes) { memcpy(p, &v, bytes); }
PRIMITIVE vec v_load_units(char **rows, int apart, ptrdiff_t at) { return v_load(rows[0] + at); }
PRIMITIVE void v_store_units(char **rows, int apart, ptrdiff_t at, vec v) { v_store(rows[0] + at, v); }
PRIMITIVE vec v_order_packed(vec v) { return v; }
PRIMITIVE vec v_order_packed_twice(vec v) { return v; }
PRIMITIVE void v_zip_units(vec *a, vec *b) {}
