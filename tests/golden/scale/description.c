/* What libscale.so tells a program that loads it, such as Python: lines of JSON, then a null
 * pointer. Written by hcl.
 *
 * The version changes only when a reader of the old one would go wrong. */
const char *const hcl_description[] = {
    "{\"version\": 1, \"prefix\": \"scale\", \"arguments\": [",
    " {\"name\": \"gain\", \"role\": \"input\", \"shape\": [],",
    "  \"type\": \"fixed(12,8)\", \"kind\": \"signed\", \"bits\": 12, \"fraction\": 8},",
    " {\"name\": \"A\", \"role\": \"input\", \"shape\": [2, 4],",
    "  \"type\": \"int10\", \"kind\": \"signed\", \"bits\": 10},",
    " {\"name\": \"total\", \"role\": \"in-out\", \"shape\": [],",
    "  \"type\": \"int130\", \"kind\": \"signed\", \"bits\": 130},",
    " {\"name\": \"B\", \"role\": \"output\", \"shape\": [2, 4],",
    "  \"type\": \"saturate(int10)\", \"kind\": \"signed\", \"bits\": 10, \"saturates\": true}",
    "]}",
    0,
};
