# DuckWalk's hook for bash. It sets no trap, and writes nothing if the agent is down.
# Before 5.1 it does nothing, since there it could not leave other hooks their PIPESTATUS.
if [[ $- == *i* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    __duckwalk_state=@STATE@ __duckwalk_null=/dev/null

    # A command that was kept out of the history is private, unless it was kept out as a repeat.
    __duckwalk_is_public() {
        [[ -o history ]] || return 1
        [[ ${HISTCONTROL-} != *ignore[sb]* && -z ${HISTIGNORE-} ]] && return 0
        [[ ${__duckwalk_entry-} != "${__duckwalk_number-}" || $1 == "${__duckwalk_last-}" ]] && return 0
        [[ ${HISTCONTROL-} == *erasedups* && $(builtin history 1) == *"$1" ]]
    }

    __duckwalk_prompt() {
        local status=$? statuses="${PIPESTATUS[*]}" began=${__duckwalk_began-} ran=${__duckwalk_ran-} pid name
        __duckwalk_began= __duckwalk_ran=
        if [[ -n $began && -w $__duckwalk_state/spool ]] && __duckwalk_is_public "$ran"; then
            __duckwalk_last=$ran
            if IFS= read -r pid <"$__duckwalk_state/agent.pid" && kill -0 "$pid"; then
                {
                    printf '\036%s\0' 1
                    printf '%s\0' "$statuses" "$((SECONDS - began))000" "${TMUX-}" "${TMUX_PANE-}" "$PWD" "$ran"
                    HISTTIMEFORMAT='' builtin history 1
                    printf '\0\035'
                } >>"$__duckwalk_state/spool" || :
            else
                : >|"$__duckwalk_state/spool" || :
            fi
        fi
        for name in "$__duckwalk_state"/prompt-{brief,stretch,nudge}; do
            # A command that has just passed may have ended the trouble, and the agent has yet to hear of it.
            [[ $name == *nudge && -n $began && $statuses != *[1-9]* ]] && continue
            if [[ -s $name ]] && command mv -f "$name" "$name.$$"; then
                command cat "$name.$$" || :
                command rm -f "$name.$$"
            fi
        done
        __duckwalk_number=${HISTCMD-}
        # PS0 is expanded just before a command runs. This notes the time and the history there, and prints nothing.
        if [[ ${PS0-} != *__duckwalk_began* ]] && shopt -q promptvars; then
            PS0+='${PS0:0:$((__duckwalk_began = SECONDS, __duckwalk_entry = HISTCMD, 0))}'
        fi
        return "$status"
    }

    # BASH_COMMAND is the user's last simple command only until another runs, and a redirection comes before that.
    __duckwalk_call='{ __duckwalk_prompt && :; } 2>"${__duckwalk_null#"${__duckwalk_ran:=$BASH_COMMAND}"?????????}"'
    # Each element sees the command's own status. Other hooks rewrite the first, and bash-preexec must be last.
    if [[ ${PROMPT_COMMAND[*]-} != *__duckwalk_prompt* ]]; then
        PROMPT_COMMAND=("${PROMPT_COMMAND[0]-}" "$__duckwalk_call" "${PROMPT_COMMAND[@]:1}")
    fi
    unset __duckwalk_call
fi
