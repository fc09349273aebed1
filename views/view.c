/* Finding a view in the generated list. */
#include "views/view.h"

extern const struct view *const views[];

size_t view_count(void)
{
    size_t count = 0;
    while (views[count])
        count++;
    return count;
}

const struct view *view_at(size_t order)
{
    for (const struct view *const *view = views; *view; view++) {
        size_t earlier = 0;
        for (const struct view *const *other = views; *other; other++)
            earlier += (*other)->order < (*view)->order;
        if (earlier == order)
            return *view;
    }
    return NULL;
}

const struct view *view_named(const char *name)
{
    for (const struct view *const *view = views; *view; view++)
        if (strcmp((*view)->name, name) == 0)
            return *view;
    return NULL;
}
