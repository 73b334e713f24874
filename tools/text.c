/* Text that came from users: which of it can be printed, and lists of names. */
#include "output.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

size_t printable_length(const char *text)
{
    static const uint32_t least[] = {[2] = 0xa0 /* past the C1 controls */, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return bytes[0] >= ' ' && bytes[0] < 0x7f;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff, ends_line = code == 0x2028 || code == 0x2029;
    return code < least[length] || code > 0x10ffff || is_surrogate || ends_line ? 0 : length;
}

void print_escaped(const char *text, const char *special)
{
    while (*text) {
        size_t length = strchr(special, *text) ? 0 : printable_length(text);
        if (length)
            fwrite(text, 1, length, stdout);
        else
            printf("\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
}

bool next_item(const char **list, item_t *item)
{
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ", ");
    snprintf(item->text, sizeof item->text, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static int fold(char c)
{
    return c == '-' ? '_' : tolower((unsigned char)c);
}

static bool names_match(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b))
        a++, b++;
    return !*a && !*b;
}

bool list_covers(const char *list, const char *name)
{
    for (item_t item; next_item(&list, &item);)
        if (names_match(item.text, "all") || names_match(item.text, name))
            return true;
    return false;
}

const char *ompi_type(const char *type)
{
    if (strcmp(type, "size") == 0)
        return "size_t";
    if (strcmp(type, "enum") == 0)
        return "int";
    return strcmp(type, "list") == 0 ? "string" : type;
}
