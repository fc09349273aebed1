/* One whole screen: title, tabs, lens line, body, detail rule, key line, and whatever lies over them. */
#ifndef NCPROF_TUI_DRAW_FRAME_H
#define NCPROF_TUI_DRAW_FRAME_H

#include "tui/session/session.h"

/* Lays the screen out and scrolls to the cursor, but sends nothing. */
void frame_draw(struct session *session);
/* Finishes the work that was put off while keys waited, draws, and sends what has changed. */
void frame_show(struct session *session);
/* The message, if there is one. False if the key line is free for something else. */
bool frame_draw_message(struct session *session, struct pen pen);

/* Its parts. */
void draw_title(struct session *session, struct pen pen);
void draw_tabs(struct session *session, struct pen pen);
void draw_lens_line(struct session *session, struct pen pen);
void draw_key_hints(struct session *session, struct pen pen);
void draw_table(struct session *session, struct area area);
void draw_flame(struct session *session, struct area area);
/* Draws the view's chart, if it has one, and returns the lines taken from the top of the area. */
int draw_chart(struct session *session, struct area area);

/* 0 if the view or the screen has no butterfly pane. */
int pane_width(const struct session *session);
/* Opens the butterfly of the cursor's function. */
void pane_update(struct session *session);
void draw_pane(struct session *session, struct area area);

#endif
