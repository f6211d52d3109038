// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// Says that it is a pool of a token, and logs a removal of liquidity that it never had.
contract ImpostorPool {
    address public token0;

    event Burn(address indexed sender, uint256 amount0, uint256 amount1, address indexed to);

    constructor(address token) {
        token0 = token;
    }

    function burn() external {
        emit Burn(msg.sender, 1e24, 1e24, msg.sender);
    }
}

/// Succeeds at anything and does nothing, as WBNB does with a call that it does not know.
contract TakesAnyCall {
    fallback() external {}
}
