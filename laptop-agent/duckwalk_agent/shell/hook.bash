# DuckWalk's hook for bash 4.4 or later. It uses only builtins, sets no trap, and writes nothing if the agent is down.
if [[ $- == *i* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    __duckwalk_state=@STATE@

    __duckwalk_prompt() {
        local status=$? statuses="${PIPESTATUS[*]}" last=$_ began=${__duckwalk_began-} pid name
        __duckwalk_began=
        # A command kept out of the history is private. A repeat is kept out too, but ends on the same word.
        if [[ $HISTCMD == "${__duckwalk_number-}" && $last != "${__duckwalk_last-}" && ${HISTCONTROL-} != *erasedups* ]]; then
            began=
        elif [[ -n $began ]]; then
            __duckwalk_last=$last
        fi
        __duckwalk_number=$HISTCMD
        {
            if [[ -n $began && -o history && -w $__duckwalk_state/spool ]] &&
                IFS= read -r pid <"$__duckwalk_state/agent.pid" && kill -0 "$pid"; then
                {
                    printf '\036%s\0' 1
                    printf '%s\0' history "$statuses" "$((SECONDS - began))000" "${TMUX-}" "${TMUX_PANE-}" "$PWD"
                    HISTTIMEFORMAT='' builtin history 1
                    printf '\0\035'
                } >>"$__duckwalk_state/spool"
            fi
            for name in brief nudge; do
                name=$__duckwalk_state/prompt-$name
                if [[ -s $name ]] && command mv -f "$name" "$name.$$"; then
                    command cat "$name.$$"
                    command rm -f "$name.$$"
                fi
            done
        } 2>/dev/null || :
        # PS0 is expanded just before a command runs. This notes the time there, and prints nothing.
        if [[ ${PS0-} != *__duckwalk_began* ]] && shopt -q promptvars; then
            PS0+='${PS0:0:$((__duckwalk_began = SECONDS, 0))}'
        fi
        return "$status"
    }

    if [[ ${PROMPT_COMMAND[*]-} == *__duckwalk_prompt* ]]; then
        :
    elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        # Each element sees the command's own status. Other hooks rewrite the first, and bash-preexec must be last.
        PROMPT_COMMAND=("${PROMPT_COMMAND[0]-}" __duckwalk_prompt "${PROMPT_COMMAND[@]:1}")
    else
        PROMPT_COMMAND=__duckwalk_prompt${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
    fi
fi
