/* What a view is. A view is the file views/NAME.c, which defines `const struct view view_NAME`, and its line in
 * sources.am. It gives columns and items; views/table sorts, filters and searches them, and views/write exports. */
#ifndef NCPROF_VIEWS_VIEW_H
#define NCPROF_VIEWS_VIEW_H

#include "views/state/state.h"

/* How a view is drawn. */
enum view_shape {
    SHAPE_TABLE,
    SHAPE_WINGS, /* a table whose centre row stays on screen */
    SHAPE_TREE,  /* a table whose rows open and close */
    SHAPE_FLAME, /* see table_flame_layout() */
    SHAPE_CHART, /* table_chart() above a table */
};

struct view {
    const char *name;
    char key;            /* that opens it */
    uint8_t order;       /* among the tabs, from 0; below VIEW_LIMIT */
    const char *summary; /* for --help: "functions by their own cost" */
    const char *help;    /* a sentence or two for the help screen */
    const char *enter;   /* what Enter does, for the key line: "butterfly"; NULL if nothing */
    const char *hints;   /* the other keys worth a hint, best first: "</&fe" */
    enum view_shape shape;
    bool lists_functions; /* its rows carry the subject */
    bool uses_subject;    /* its rows or columns depend on the subject */
    const struct view_methods *methods;
};

size_t view_count(void);
/* In the order of the tabs. */
const struct view *view_at(size_t order);
/* NULL if there is none. */
const struct view *view_named(const char *name);

#endif
