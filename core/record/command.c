/* The life of the recorded command. Signals are blocked and waited for, so no handler is needed. */
#include "core/record/command.h"

#include <unistd.h>

static void give_signals_back(struct command *command)
{
    while (sigtimedwait(&command->awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigaction(SIGCHLD, &command->child_action_before, NULL);
    pthread_sigmask(SIG_SETMASK, &command->mask_before, NULL);
}

bool command_start(struct command *command, const char *const *arguments, const char *const *environment,
                   bool output_to_errors)
{
    static const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigemptyset(&command->awaited);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&command->awaited, awaited[i]);
    pthread_sigmask(SIG_BLOCK, &command->awaited, &command->mask_before);
    /* If it was inherited as ignored, the command's status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &command->child_action_before);

    struct process_spec spec = {.arguments = arguments, .environment = environment};
    if (output_to_errors)
        spec.output = (struct process_channel){CHANNEL_DESCRIPTOR, STDERR_FILENO};
    if (process_start(&command->process, &spec) == PROCESS_STARTED)
        return true;
    give_signals_back(command);
    return false;
}

bool command_runs_after(struct command *command, double seconds)
{
    struct timespec timeout = {0};
    if (seconds > 0) {
        timeout.tv_sec = (time_t)seconds;
        timeout.tv_nsec = (long)((seconds - (double)timeout.tv_sec) * 1e9);
    }
    siginfo_t sent;
    const int number = sigtimedwait(&command->awaited, &sent, &timeout);
    /* What the terminal sends has reached the command too. */
    if (number > 0 && number != SIGCHLD && (sent.si_code != SI_KERNEL || number == SIGHUP))
        kill(command->process.pid, number);
    return number != SIGCHLD || !process_has_ended(&command->process);
}

void command_finish(struct command *command, struct record_result *recording, struct diag *diag)
{
    const struct process *process = &command->process;
    give_signals_back(command);
    if (process->signal)
        recording->failure =
            arena_format(&recording->arena, "was ended by signal %d (%s)", process->signal, strsignal(process->signal));
    else if (process->exit_status)
        recording->failure = arena_format(&recording->arena, "exited with status %d", process->exit_status);
    diag_allocated(diag, recording->failure || process->exit_status == 0);
}
