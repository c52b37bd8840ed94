# DuckWalk's hook for zsh. It uses only builtins, and writes nothing if the agent is down.
if [[ -o interactive ]]; then
    typeset -g __duckwalk_state=@STATE@ __duckwalk_command= __duckwalk_began=0

    __duckwalk_preexec() {
        # A command that begins with a space is private. The third argument has its aliases expanded.
        [[ $1 == ' '* ]] || __duckwalk_command=${3:-$1} __duckwalk_began=$SECONDS
    }

    __duckwalk_precmd() {
        local statuses="${pipestatus[*]}" pid name
        emulate -L zsh
        local -i duration_ms='(SECONDS - __duckwalk_began) * 1000'
        {
            if [[ -z $__duckwalk_command || ! -w $__duckwalk_state/spool ]]; then
                :
            elif read -r pid <$__duckwalk_state/agent.pid && kill -0 $pid; then
                printf '\036%s\0%s\0%s\0%s\0%s\0%s\0%s\0\0\035' 1 "$statuses" $duration_ms \
                    "$TMUX" "$TMUX_PANE" "$PWD" "$__duckwalk_command" >>$__duckwalk_state/spool
            else
                : >|$__duckwalk_state/spool
            fi
            for name in $__duckwalk_state/prompt-{brief,stretch,nudge}; do
                # A command that has just passed may have ended the trouble, and the agent has yet to hear of it.
                [[ $name == *nudge && -n $__duckwalk_command && $statuses != *[1-9]* ]] && continue
                if [[ -s $name ]] && command mv -f $name $name.$$; then
                    command cat $name.$$
                    command rm -f $name.$$
                fi
            done
        } 2>/dev/null
        __duckwalk_command=
    }

    autoload -Uz add-zsh-hook
    add-zsh-hook preexec __duckwalk_preexec
    add-zsh-hook precmd __duckwalk_precmd
fi
