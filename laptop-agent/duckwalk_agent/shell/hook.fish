# DuckWalk's hook for fish. It writes nothing if the agent is down.
if status is-interactive
    set -g __duckwalk_state @STATE@

    function __duckwalk_postexec --on-event fish_postexec
        set -l statuses $pipestatus
        set -g __duckwalk_statuses "$statuses"
        # A command that begins with a space is private, as is all of a private shell.
        if string match -q -- ' *' $argv[1]; or test -n "$fish_private_mode"
            return 0
        end
        if test -w $__duckwalk_state/spool -a -r $__duckwalk_state/agent.pid
            read -l pid <$__duckwalk_state/agent.pid
            if test -O "/proc/$pid/"; or begin
                    not test -d /proc/self; and command kill -0 "$pid" 2>/dev/null
                end
                printf '\036%s\0%s\0%s\0%s\0%s\0%s\0%s\0\0\035' 1 "$statuses" "$CMD_DURATION" \
                    "$TMUX" "$TMUX_PANE" "$PWD" "$argv[1]" >>$__duckwalk_state/spool 2>/dev/null
            else
                true >$__duckwalk_state/spool
            end
        end
        return 0
    end

    function __duckwalk_prompt --on-event fish_prompt
        set -l names brief stretch
        # A command that has just passed may have ended the trouble, and the agent has yet to hear of it.
        string match -qr '^[0 ]+$' -- "$__duckwalk_statuses"; or set -a names nudge
        set -g __duckwalk_statuses
        for name in $__duckwalk_state/prompt-$names
            if test -s $name; and command mv -f $name $name.$fish_pid 2>/dev/null
                command cat $name.$fish_pid
                command rm -f $name.$fish_pid
            end
        end
    end
end
