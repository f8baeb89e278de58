#!/usr/bin/env bash
# Usage: heat.sh MPIRUN HEAT HAL BACKEND
# The heat equation must give the same bits with 1, 2 and 4 ranks.
set -euo pipefail

export HAL_BACKEND=$4 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_plm_rsh_agent=false
[[ $("$3" info) == *"Chosen: "* ]] || exit 77

for ranks in 1 2 4; do
    output=$("$1" --oversubscribe -n "$ranks" "$2")
    echo "$output"
    # No heat has reached the edges yet. The corner's value is NumPy's, in double precision.
    [[ $output == "$ranks ranks on "*"heat 1638400, at the square's corner 27.28"* ]]
    alone=${alone-${output#*$'\n'}}
    [[ ${output#*$'\n'} == "$alone" ]]
done
